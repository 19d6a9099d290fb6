import "trix";
import "trix/dist/trix.css";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = `<label>Message</label><input id=m type=hidden value="Old text"><trix-editor input=m></trix-editor>`;
    save(() => ({ message: root.querySelector("trix-editor").editor.getDocument().toString().trim() }));
  },
});
