import { useState } from "react";
import { createRoot } from "react-dom/client";
import { saveOrder, stored } from "./order.js";

// `Fields` gets the order's values, a function that gives the setter of one, and the buttons.
export function reactOrder(Fields, approve) {
  function Order() {
    const [values, setValues] = useState(stored);
    const set = (name) => (value) => setValues((old) => ({ ...old, [name]: value }));
    const buttons = <p><button type="button" onClick={() => saveOrder(values)}>Save</button> <button type="button" onClick={approve}>Approve</button></p>;
    return <Fields values={values} set={set} buttons={buttons} />;
  }
  createRoot(document.getElementById("root")).render(<Order />);
}
