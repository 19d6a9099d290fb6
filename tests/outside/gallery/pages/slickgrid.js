import { SlickGrid } from "slickgrid";
import "slickgrid/dist/styles/css/slick-alpine-theme.css";
import { openButton, rows, show, wide } from "../common.js";

show({
  wide(root) {
    root.style.height = "500px";
    const columns = wide.map((name) => ({ id: name, name, field: name, width: 150 }));
    columns.push({ id: "do", name: "Action", formatter: (...given) => openButton(given[4]) });
    new SlickGrid(root, rows, columns, { enableColumnReorder: false, frozenColumn: 0, rowHeight: 30 });
  },
});
