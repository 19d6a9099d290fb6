import AirDatepicker from "air-datepicker";
import "air-datepicker/air-datepicker.css";
import german from "air-datepicker/locale/de";
import { isoDate, save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label>Due date <input id=d readonly></label>";
    const picker = new AirDatepicker("#d", { locale: german.default ?? german });
    save(() => ({ due: isoDate(picker.selectedDates[0]) }));
  },
});
