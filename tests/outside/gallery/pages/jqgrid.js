import "free-jqgrid/css/ui.jqgrid.css";
import "jquery-ui-dist/jquery-ui.css";
import { opened, rows, show, wide } from "../common.js";

for (const src of ["/node_modules/jquery/dist/jquery.js", "/node_modules/free-jqgrid/js/jquery.jqgrid.min.js"])
  await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src, onload })));
window.openRow = (id) => opened({ id });
const colModel = wide.map((name, x) => ({ name: `c${x}`, label: name, width: 130, frozen: name === "Number" }));
colModel.push({ name: "row", label: "Action", width: 130, formatter: (id) => `<button onclick="openRow(${id})">Open</button>` });
const data = rows.map((row) => ({ id: row.id + 1, row: row.id, ...Object.fromEntries(wide.map((name, x) => [`c${x}`, row[name]])) }));
show({
  wide: (root) => jQuery("<table id=t>").appendTo(root).jqGrid({ colModel, data, width: 1100, height: 420, shrinkToFit: false, pager: true, rowNum: 100, viewrecords: true }).jqGrid("setFrozenColumns"),
});
