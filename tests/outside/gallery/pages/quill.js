import Quill from "quill";
import "quill/dist/quill.snow.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<div><p>Summary</p><div id=s></div></div><div><p>Message</p><div id=m>Old text</div></div>";
    const [, editor] = ["#s", "#m"].map((id) => new Quill(id, { theme: "snow" }));
    save(() => ({ message: editor.getText().trim() }));
  },
});
