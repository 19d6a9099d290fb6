import { AutoComplete } from "primereact/autocomplete";
import { Calendar } from "primereact/calendar";
import { Column } from "primereact/column";
import { DataTable } from "primereact/datatable";
import { Dropdown } from "primereact/dropdown";
import { InputMask } from "primereact/inputmask";
import { InputSwitch } from "primereact/inputswitch";
import "primereact/resources/themes/lara-light-blue/theme.css";
import { customers, isoDate, narrow, rows, search, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const table = (more) =>
  mount(() => (
    <DataTable value={rows} {...more}>
      {narrow.map((name) => <Column key={name} field={name} header={name} style={{ height: 56 }} />)}
      <Column header="Action" body={(row) => <Open row={row} />} />
    </DataTable>
  ));
show({
  grid: table({ scrollable: true, scrollHeight: "450px", virtualScrollerOptions: { itemSize: 56 } }),
  paged: table({ paginator: true, rows: 75 }),
  form: form(({ values, set }) => (
    <>
      <div>
        <label htmlFor="c">Customer</label>
        <AutoComplete inputId="c" value={values.typed} suggestions={values.found} completeMethod={({ query }) => search(query).then(set("found"))} onChange={({ value }) => set("typed")(value)} onSelect={({ value }) => set("customer")(value)} />
      </div>
      <div>
        <label htmlFor="p">Payer</label>
        <Dropdown inputId="p" placeholder="Choose" value={values.payer} options={customers} virtualScrollerOptions={{ itemSize: 44 }} onChange={({ value }) => set("payer")(value)} />
      </div>
      <div>
        <label htmlFor="d">Due date</label>
        <Calendar inputId="d" dateFormat="dd/mm/yy" value={values.day} onChange={({ value }) => { set("day")(value); set("due")(isoDate(value)); }} />
      </div>
      <div><label>Approved</label><InputSwitch checked={Boolean(values.approved)} onChange={({ value }) => set("approved")(value)} /></div>
      <div>
        <label htmlFor="m">Phone</label>
        <InputMask id="m" mask="(999) 999-9999" unmask value={values.phone} onChange={({ value }) => set("phone")(value)} />
      </div>
    </>
  )),
});
