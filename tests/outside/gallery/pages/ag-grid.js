import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { narrow, openButton, rows, show, slowly, wide } from "../common.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const grid = (names, more) => (root) => {
  root.style.height = "500px";
  const columnDefs = names.map((field) => ({ field, pinned: field === "Number" ? "left" : null }));
  columnDefs.push({ headerName: "Action", cellRenderer: ({ data }) => data && openButton(data) });
  createGrid(root, { columnDefs, ...more });
};
const datasource = {
  getRows: ({ startRow, endRow, successCallback }) =>
    slowly(rows.slice(startRow, endRow)).then((part) => successCallback(part, rows.length)),
};
show({
  wide: grid(wide, { rowData: rows }),
  paged: grid(narrow, { rowData: rows, pagination: true, paginationPageSize: 50 }),
  fetched: grid(narrow, { rowModelType: "infinite", datasource }),
});
