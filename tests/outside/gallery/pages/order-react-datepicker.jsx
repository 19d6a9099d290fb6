import DatePicker from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => (
  <>
    <p><label>Delivery</label><DatePicker showTimeSelect dateFormat="MMMM d, yyyy h:mm aa" selected={values.delivery} onChange={set("delivery")} /></p>
    <p><label>Opens</label><DatePicker showTimeSelect showTimeSelectOnly dateFormat="h:mm aa" selected={values.opens} onChange={set("opens")} /></p>
    <p><label>Period</label><DatePicker selectsRange startDate={values.period?.[0]} endDate={values.period?.[1]} onChange={set("period")} /></p>
    {buttons}
  </>
));
