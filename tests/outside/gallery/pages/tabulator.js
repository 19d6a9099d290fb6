import { TabulatorFull as Tabulator } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { narrow, openButton, rows, show, wide } from "../common.js";

const grid = (names, more) => (root) => {
  const columns = names.map((title) => ({ title, field: title, width: 150, frozen: title === "Number" }));
  columns.push({ title: "Action", formatter: (cell) => openButton(cell.getData()) });
  new Tabulator(root, { data: rows, columns, height: 500, ...more });
};
show({ wide: grid(wide), paged: grid(narrow, { pagination: true, paginationSize: 100 }) });
