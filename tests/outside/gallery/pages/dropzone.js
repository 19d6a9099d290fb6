import { Dropzone } from "dropzone";
import "dropzone/dist/dropzone.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<h3>Contract</h3><div class=dropzone id=a></div><h3>Receipt</h3><div class=dropzone id=b></div>";
    const [, zone] = ["#a", "#b"].map((id) => new Dropzone(id, { url: "/slow" }));
    save(() => ({ receipt: zone.getAcceptedFiles()[0]?.name }));
  },
});
