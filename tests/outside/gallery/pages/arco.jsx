import { ConfigProvider, DatePicker, Form, Select, Switch, Table } from "@arco-design/web-react";
import "@arco-design/web-react/dist/css/arco.css";
import english from "@arco-design/web-react/es/locale/en-US";
import { customers, narrow, rows, search, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const columns = narrow.map((title) => ({ title, dataIndex: title }));
columns.push({ title: "Action", render: (_, row) => <Open row={row} /> });
show({
  grid: mount(() => <Table virtualized rowKey="id" columns={columns} data={rows} pagination={false} scroll={{ y: 450 }} />),
  form: form(({ values, set }) => (
    <ConfigProvider locale={english}>
      <Form>
        <Form.Item label="Customer"><Select showSearch filterOption={false} options={values.found ?? []} onSearch={(text) => search(text).then(set("found"))} onChange={set("customer")} /></Form.Item>
        <Form.Item label="Payer"><Select options={customers} onChange={set("payer")} /></Form.Item>
        <Form.Item label="Due date"><DatePicker onChange={set("due")} /></Form.Item>
        <Form.Item label="Approved"><Switch onChange={set("approved")} /></Form.Item>
      </Form>
    </ConfigProvider>
  )),
});
