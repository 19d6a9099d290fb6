import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { customers, save, show } from "../common.js";

show({
  form(root) {
    const options = customers.map((name, index) => `<sl-option value=${index}>${name}</sl-option>`);
    root.innerHTML = `<sl-select id=p label=Payer>${options.join("")}</sl-select><sl-switch id=a>Approved</sl-switch>`;
    save(() => ({ payer: customers[p.value], approved: a.checked }));
  },
});
