import { CheckPicker, DatePicker, DateRangePicker, InputNumber, Message, Modal, Radio, RadioGroup, TreePicker, toaster } from "rsuite";
import "rsuite/dist/rsuite.css";
import { accounts, kinds, named, refusing, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => {
  const bound = (name) => ({ value: values[name], onChange: set(name) });
  return (
    <Modal open>
      <Modal.Title>Order 7</Modal.Title>
      <div><label>Delivery</label><DatePicker block format="dd.MM.yyyy HH:mm" {...bound("delivery")} /></div>
      <div><label>Opens</label><DatePicker block format="HH:mm" {...bound("opens")} /></div>
      <div><label>Period</label><DateRangePicker block {...bound("period")} /></div>
      <div><label>Kinds</label><CheckPicker block data={kinds.map(named)} {...bound("kinds")} /></div>
      <div><label>Amount</label><InputNumber prefix="$" {...bound("amount")} /></div>
      <div><label>Speed</label><RadioGroup inline appearance="picker" {...bound("speed")}>{speeds.map((it) => <Radio key={it} value={it}>{it}</Radio>)}</RadioGroup></div>
      <div><label>Account</label><TreePicker block data={accounts} {...bound("account")} /></div>
      {buttons}
    </Modal>
  );
}, refusing((text) => toaster.push(<Message type="error">{text}</Message>)));
