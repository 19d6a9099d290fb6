import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label for=m>Message</label><textarea id=m>Old text</textarea>";
    const script = Object.assign(document.createElement("script"), { src: "/node_modules/tinymce/tinymce.min.js" });
    script.onload = () => tinymce.init({ selector: "#m", promotion: false, license_key: "gpl" });
    root.append(script);
    save(() => ({ message: tinymce.get("m").getContent({ format: "text" }) }));
  },
});
