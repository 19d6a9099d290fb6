import DataTable from "datatables.net-dt";
import "datatables.net-dt/css/dataTables.dataTables.css";
import { narrow, openButton, rows, show } from "../common.js";

show({
  paged(root) {
    const columns = narrow.map((title) => ({ title, data: title }));
    columns.push({ title: "Action", data: null, render: (row) => openButton(row) });
    root.innerHTML = "<table class=display></table>";
    new DataTable(root.firstChild, { data: rows, columns, pageLength: 50, scrollY: 300, order: [] });
  },
});
