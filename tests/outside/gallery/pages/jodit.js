import { Jodit } from "jodit";
import "jodit/es2021/jodit.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label for=m>Message</label><textarea id=m></textarea>";
    const editor = Jodit.make("#m");
    save(() => ({ message: editor.text }));
  },
});
