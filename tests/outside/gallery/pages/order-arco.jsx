import { ConfigProvider, DatePicker, Form, InputNumber, Message, Modal, Radio, Select, TimePicker, TreeSelect } from "@arco-design/web-react";
import "@arco-design/web-react/dist/css/arco.css";
import english from "@arco-design/web-react/es/locale/en-US";
import { accounts, isNew, kinds, refusing, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => (
  <ConfigProvider locale={english}>
    <Modal visible title="Order 7" footer={buttons}>
      <Form>
        <Form.Item label="Delivery"><DatePicker showTime defaultValue={values.delivery} onChange={set("delivery")} /></Form.Item>
        <Form.Item label="Opens"><TimePicker format="HH:mm" defaultValue={isNew ? undefined : "08:00"} onChange={set("opens")} /></Form.Item>
        <Form.Item label="Period"><DatePicker.RangePicker defaultValue={values.period} onChange={set("period")} /></Form.Item>
        <Form.Item label="Kinds"><Select mode="multiple" options={kinds} value={values.kinds} onChange={set("kinds")} /></Form.Item>
        <Form.Item label="Amount"><InputNumber mode="button" precision={2} value={values.amount} onChange={set("amount")} /></Form.Item>
        <Form.Item label="Speed"><Radio.Group type="button" options={speeds} value={values.speed} onChange={set("speed")} /></Form.Item>
        <Form.Item label="Account"><TreeSelect treeData={accounts} onChange={set("account")} /></Form.Item>
      </Form>
    </Modal>
  </ConfigProvider>
), refusing((text) => Message.error(text)));
