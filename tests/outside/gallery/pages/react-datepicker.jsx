import DatePicker from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import { isoDate, show } from "../common.js";
import { form } from "../react.jsx";

show({
  form: form(({ values, set }) => (
    <div>
      <label>Due date</label>
      <DatePicker dateFormat="dd/MM/yyyy" showWeekNumbers selected={values.day} onChange={(day) => { set("day")(day); set("due")(isoDate(day)); }} />
    </div>
  )),
});
