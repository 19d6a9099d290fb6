import "virtual-select-plugin/dist/virtual-select.min.css";
import "virtual-select-plugin/dist/virtual-select.min.js";
import { options, save, search, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<div><label>Customer</label><br><div id=c></div></div><div><label>Payer</label><br><div id=p></div></div>";
    const onServerSearch = (text, select) => search(text).then((names) => select.setServerOptions(names.map((label) => ({ label, value: label }))));
    VirtualSelect.init({ ele: "#c", search: true, onServerSearch });
    VirtualSelect.init({ ele: "#p", options, search: false });
    save(() => ({ customer: c.value, payer: p.value }));
  },
});
