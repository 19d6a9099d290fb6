import { Table } from "ka-table";
import "ka-table/style.css";
import { narrow, rows, show } from "../common.js";
import { mount, Open } from "../react.jsx";

const columns = [...narrow, "Action"].map((key) => ({ key, title: key }));
const childComponents = {
  cellText: { content: ({ column, rowData }) => (column.key === "Action" ? <Open row={rowData} /> : undefined) },
  tableWrapper: { elementAttributes: () => ({ style: { maxHeight: 480 } }) },
};
show({ grid: mount(() => <Table columns={columns} data={rows} rowKeyField="id" virtualScrolling={{ enabled: true }} childComponents={childComponents} />) });
