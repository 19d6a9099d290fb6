import Pikaday from "pikaday";
import "pikaday/css/pikaday.css";
import { isoDate, save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label>Due date <input id=d></label>";
    const picker = new Pikaday({ field: d });
    save(() => ({ due: isoDate(picker.getDate()) }));
  },
});
