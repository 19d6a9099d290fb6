import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import { customers, save, search, show } from "../common.js";

const entry = (text) => ({ text, value: text });
show({
  form(root) {
    root.innerHTML = "<label for=c>Customer</label><select id=c></select><label for=p>Payer</label><select id=p></select>";
    const customer = new TomSelect("#c", { load: (text, done) => search(text).then((names) => done(names.map(entry))) });
    const payer = new TomSelect("#p", { options: customers.map(entry) });
    save(() => ({ customer: customer.getValue(), payer: payer.getValue() }));
  },
});
