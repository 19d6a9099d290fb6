import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { saveOrder, stored } from "../order.js";

root.innerHTML = `<p><label>Delivery <input id=d></label><p><label>Opens <input id=o></label>
  <p><label>Period <input id=p size=30></label><p><button id=s>Save</button>`;
const delivery = flatpickr("#d", { enableTime: true, time_24hr: true, defaultDate: stored.delivery });
const opens = flatpickr("#o", { enableTime: true, noCalendar: true, dateFormat: "h:i K", defaultDate: stored.opens });
const period = flatpickr("#p", { mode: "range", defaultDate: stored.period });
s.onclick = () => saveOrder({ delivery: delivery.selectedDates[0], opens: opens.selectedDates[0], period: period.selectedDates });
