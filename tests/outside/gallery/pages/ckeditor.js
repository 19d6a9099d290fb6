import { Bold, ClassicEditor, Essentials, Paragraph } from "ckeditor5";
import "ckeditor5/ckeditor5.css";
import { save, show } from "../common.js";

show({
  async form(root) {
    root.innerHTML = "<label for=m>Message</label><textarea id=m>Old text</textarea>";
    const settings = { licenseKey: "GPL", plugins: [Essentials, Paragraph, Bold], toolbar: ["undo", "bold"] };
    const editor = await ClassicEditor.create({ attachTo: root.lastChild, ...settings });
    save(() => ({ message: editor.getData().replace(/<\/?p>/g, "") }));
  },
});
