import { Grid, h } from "gridjs";
import "gridjs/dist/theme/mermaid.css";
import { narrow, opened, rows, show } from "../common.js";

const formatter = (id) => h("button", { onClick: () => opened({ id }) }, "Open");
const data = rows.map((row) => [...narrow.map((name) => row[name]), row.id]);
show({
  paged: (root) => new Grid({ columns: [...narrow, { name: "Action", formatter }], data, pagination: { limit: 75 } }).render(root),
});
