import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { isoDate, save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label>Due date <input id=d></label>";
    const picker = flatpickr("#d", { altInput: true, altFormat: "j F Y" });
    save(() => ({ due: isoDate(picker.selectedDates[0]) }));
  },
});
