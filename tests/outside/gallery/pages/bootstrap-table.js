import "bootstrap/dist/css/bootstrap.css";
import "bootstrap-table/dist/bootstrap-table.css";
import jQuery from "jquery";
import { narrow, opened, rows, show } from "../common.js";

window.jQuery = jQuery;
await import("bootstrap-table");
const columns = narrow.map((field) => ({ field, title: field }));
columns.push({ field: "id", title: "Action", formatter: () => "<button>Open</button>", events: { "click button": (_, id) => opened({ id }) } });
show({ paged: (root) => jQuery("<table>").appendTo(root).bootstrapTable({ columns, data: rows, height: 520, pagination: true, pageSize: 50 }) });
