import { useState } from "react";
import { createRoot } from "react-dom/client";
import { opened, save } from "./common.js";

export const mount = (Page) => (root) => createRoot(root).render(<Page />);
export const Open = ({ row }) => <button onClick={() => opened(row)}>Open</button>;

// `Fields` gets the form's values, and a function that gives the setter of one.
export const form = (Fields) => (root) => {
  let latest;
  function Form() {
    const [values, setValues] = useState({});
    latest = values;
    const set = (name) => (value) => setValues((old) => ({ ...old, [name]: value }));
    return <div style={{ display: "grid", gap: 16, width: 420 }}><Fields values={values} set={set} /></div>;
  }
  mount(Form)(root);
  save(() => latest);
};
