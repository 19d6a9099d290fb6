import Uppy from "@uppy/core";
import "@uppy/core/css/style.css";
import Dashboard from "@uppy/dashboard";
import "@uppy/dashboard/css/style.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<h3>Contract</h3><div id=a></div><h3>Receipt</h3><div id=b></div>";
    const [, uppy] = ["a", "b"].map((id) => new Uppy({ id }).use(Dashboard, { inline: true, target: `#${id}`, height: 220 }));
    save(() => ({ receipt: uppy.getFiles()[0]?.name }));
  },
});
