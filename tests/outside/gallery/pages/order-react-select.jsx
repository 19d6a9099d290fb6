import Select from "react-select";
import { kinds, named } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => (
  <>
    <label>Kinds</label>
    <Select isMulti options={kinds.map(named)} value={values.kinds.map(named)} onChange={(chosen) => set("kinds")(chosen.map((it) => it.value))} />
    {buttons}
  </>
));
