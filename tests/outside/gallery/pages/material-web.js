import "@material/web/select/outlined-select.js";
import "@material/web/select/select-option.js";
import "@material/web/switch/switch.js";
import { customers, save, show } from "../common.js";

show({
  form(root) {
    const choices = customers.map((name) => `<md-select-option value="${name}"><div slot=headline>${name}</div></md-select-option>`);
    root.innerHTML = `<md-outlined-select id=p label=Payer>${choices.join("")}</md-outlined-select><p><label>Approved <md-switch id=a></md-switch></label>`;
    save(() => ({ payer: p.value, approved: a.selected }));
  },
});
