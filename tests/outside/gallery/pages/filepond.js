import { create } from "filepond";
import "filepond/dist/filepond.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label>Contract</label><input type=file><label>Receipt</label><input type=file>";
    const [, pond] = [...root.querySelectorAll("input")].map((input) => create(input, { credits: false }));
    save(() => ({ receipt: pond.getFile()?.filename }));
  },
});
