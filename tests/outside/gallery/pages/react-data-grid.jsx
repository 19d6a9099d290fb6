import DataGrid from "react-data-grid";
import "react-data-grid/lib/styles.css";
import { rows, show, wide } from "../common.js";
import { mount, Open } from "../react.jsx";

const columns = wide.map((name) => ({ key: name, name, width: 130, frozen: name === "Number" }));
columns.push({ key: "do", name: "Action", width: 130, renderCell: ({ row }) => <Open row={row} /> });
show({ wide: mount(() => <DataGrid rows={rows} columns={columns} style={{ height: 600 }} />) });
