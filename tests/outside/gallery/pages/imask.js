import IMask from "imask";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label>Phone <input value=1112223333></label>";
    const mask = IMask(root.querySelector("input"), { mask: "(000) 000-0000", lazy: false });
    save(() => ({ phone: mask.unmaskedValue }));
  },
});
