import { w2grid } from "w2ui/w2ui-2.0.es6.js";
import "w2ui/w2ui-2.0.css";
import { narrow, opened, rows, show } from "../common.js";

window.openRow = (id) => opened({ id });
show({
  grid(box) {
    box.style.height = "500px";
    const columns = narrow.map((text) => ({ field: text, text, size: "200px", frozen: text === "Number" }));
    columns.push({ field: "id", text: "Action", size: "200px", render: ({ id }) => `<button onclick="openRow(${id})">Open</button>` });
    new w2grid({ name: "invoices", box, columns, records: rows.map((row) => ({ ...row, recid: row.id + 1 })) });
  },
});
