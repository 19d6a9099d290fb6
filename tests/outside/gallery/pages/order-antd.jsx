import { DatePicker, Form, InputNumber, Modal, message, Segmented, Select, TimePicker, TreeSelect } from "antd";
import dayjs from "dayjs";
import { accounts, kinds, named, refusing, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => (
  <Modal open title="Order 7" footer={buttons}>
    <Form labelCol={{ span: 6 }}>
      <Form.Item label="Delivery"><DatePicker showTime format="DD.MM.YYYY HH:mm" defaultValue={values.delivery && dayjs(values.delivery)} onChange={set("delivery")} /></Form.Item>
      <Form.Item label="Opens"><TimePicker format="HH:mm" defaultValue={values.opens && dayjs(values.opens)} onChange={set("opens")} /></Form.Item>
      <Form.Item label="Period"><DatePicker.RangePicker defaultValue={values.period?.map((it) => dayjs(it))} onChange={set("period")} /></Form.Item>
      <Form.Item label="Kinds"><Select mode="multiple" options={kinds.map(named)} value={values.kinds} onChange={set("kinds")} /></Form.Item>
      <Form.Item label="Amount"><InputNumber prefix="$" precision={2} value={values.amount} onChange={set("amount")} /></Form.Item>
      <Form.Item label="Speed"><Segmented options={speeds} value={values.speed ?? undefined} onChange={set("speed")} /></Form.Item>
      <Form.Item label="Account"><TreeSelect treeData={accounts} onChange={set("account")} /></Form.Item>
    </Form>
  </Modal>
), refusing((text) => message.error(text)));
