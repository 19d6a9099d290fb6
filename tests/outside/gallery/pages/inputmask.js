import Inputmask from "inputmask";
import { save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = `<p><label>Phone <input id=p value=1112223333></label>
      <p><label>Due date <input id=d></label>`;
    const [phone, due] = root.querySelectorAll("input");
    Inputmask("(999) 999-9999").mask(phone);
    Inputmask("datetime", { inputFormat: "dd/MM/yyyy", outputFormat: "yyyy-MM-dd" }).mask(due);
    save(() => ({ phone: phone.inputmask.unmaskedvalue(), due: due.inputmask.unmaskedvalue() }));
  },
});
