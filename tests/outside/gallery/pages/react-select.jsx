import Select from "react-select";
import AsyncSelect from "react-select/async";
import { options, search, show } from "../common.js";
import { form } from "../react.jsx";

const load = async (text) => (await search(text)).map((label) => ({ label, value: label }));
show({
  form: form(({ set }) => (
    <>
      <div><label>Customer</label><AsyncSelect loadOptions={load} onChange={(it) => set("customer")(it.value)} /></div>
      <div><label htmlFor="p">Payer</label><Select inputId="p" options={options} onChange={(it) => set("payer")(it.value)} /></div>
    </>
  )),
});
