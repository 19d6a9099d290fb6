import { Form, LocaleProvider, Table } from "@douyinfe/semi-ui";
import english from "@douyinfe/semi-ui/lib/es/locale/source/en_GB";
import { useState } from "react";
import { isoDate, narrow, options, rows, save, search, show } from "../common.js";
import { mount, Open } from "../react.jsx";

const columns = narrow.map((title) => ({ title, dataIndex: title, width: 200 }));
columns.push({ title: "Action", dataIndex: "id", width: 200, render: (_, row) => <Open row={row} /> });
let api;
function Fields() {
  const [found, setFound] = useState([]);
  const find = (text) => search(text).then((names) => setFound(names.map((label) => ({ label, value: label }))));
  return (
    <LocaleProvider locale={english}>
      <Form getFormApi={(it) => { api = it; }}>
        <Form.Select field="customer" label="Customer" filter remote optionList={found} onSearch={find} style={{ width: 300 }} />
        <Form.Select field="payer" label="Payer" optionList={options} virtualize={{ height: 270, width: "100%", itemSize: 36 }} style={{ width: 300 }} />
        <Form.DatePicker field="day" label="Due date" />
        <Form.Switch field="approved" label="Approved" />
      </Form>
    </LocaleProvider>
  );
}
show({
  grid: mount(() => <Table columns={columns} dataSource={rows} rowKey="id" pagination={false} virtualized scroll={{ y: 450, x: 800 }} style={{ width: 820 }} />),
  form(root) {
    mount(Fields)(root);
    save(() => ({ ...api.getValues(), due: isoDate(api.getValue("day")) }));
  },
});
