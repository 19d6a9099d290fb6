import { Calendar } from "primereact/calendar";
import { Dialog } from "primereact/dialog";
import { InputNumber } from "primereact/inputnumber";
import { MultiSelect } from "primereact/multiselect";
import { SelectButton } from "primereact/selectbutton";
import { Toast } from "primereact/toast";
import { TreeSelect } from "primereact/treeselect";
import "primereact/resources/themes/lara-light-blue/theme.css";
import { createRef } from "react";
import { accounts, kinds, refusing, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

const toast = createRef();
const Field = ({ label, children }) => <div style={{ marginBottom: 8 }}><label style={{ display: "inline-block", width: 100 }}>{label}</label>{children}</div>;
reactOrder(({ values, set, buttons }) => {
  const bound = (name) => ({ value: values[name], onChange: ({ value }) => set(name)(value) });
  return (
    <>
      <Toast ref={toast} />
      <Dialog visible header="Order 7" footer={buttons} onHide={() => {}}>
        <Field label="Delivery"><Calendar showTime hourFormat="24" {...bound("delivery")} /></Field>
        <Field label="Opens"><Calendar timeOnly {...bound("opens")} /></Field>
        <Field label="Period"><Calendar selectionMode="range" readOnlyInput {...bound("period")} /></Field>
        <Field label="Kinds"><MultiSelect options={kinds} {...bound("kinds")} /></Field>
        <Field label="Amount"><InputNumber mode="currency" currency="USD" locale="en-US" value={values.amount} onValueChange={({ value }) => set("amount")(value)} /></Field>
        <Field label="Speed"><SelectButton options={speeds} {...bound("speed")} /></Field>
        <Field label="Account"><TreeSelect options={accounts} placeholder="Choose" {...bound("account")} /></Field>
      </Dialog>
    </>
  );
}, refusing((detail) => toast.current.show({ severity: "error", detail })));
