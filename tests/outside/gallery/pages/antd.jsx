import { Button, Card, DatePicker, Form, List, Select, Switch, Table, Upload } from "antd";
import { narrow, options, rows, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const columns = narrow.map((title) => ({ title, dataIndex: title, width: 300, fixed: title === "Number" }));
columns.push({ title: "Action", width: 200, render: (_, row) => <Open row={row} /> });
const table = (more) => mount(() => <Table rowKey="id" columns={columns} dataSource={rows} {...more} />);
const card = (row) => (
  <List.Item>
    <Card title={row.Number} extra={<Open row={row} />}>
      <p>Supplier: {row.Supplier}</p>
      <p>Amount: {row.Amount}</p>
    </Card>
  </List.Item>
);
show({
  grid: table({ virtual: true, pagination: false, scroll: { x: 1100, y: 400 } }),
  paged: table({ pagination: { defaultPageSize: 50 }, scroll: { y: 400 } }),
  cards: mount(() => <List grid={{ gutter: 16, column: 4 }} dataSource={rows} renderItem={card} pagination={{ pageSize: 50 }} />),
  form: form(({ set }) => (
    <Form labelCol={{ span: 6 }}>
      <Form.Item label="Customer"><Select showSearch placeholder="Search" options={options} onChange={set("customer")} /></Form.Item>
      <Form.Item label="Payer"><Select options={options} onChange={set("payer")} /></Form.Item>
      <Form.Item label="Due date"><DatePicker onChange={(_, text) => set("due")(text)} /></Form.Item>
      <Form.Item label="Approved"><Switch onChange={set("approved")} /></Form.Item>
      <Form.Item label="Receipt">
        <Upload beforeUpload={() => false} onChange={({ file }) => set("receipt")(file.name)}><Button>Choose</Button></Upload>
      </Form.Item>
    </Form>
  )),
});
