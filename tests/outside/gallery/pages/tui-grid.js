import Grid from "tui-grid";
import "tui-grid/dist/tui-grid.css";
import { openButton, rows, show, wide } from "../common.js";

class Action {
  constructor(cell) { this.box = document.createElement("div"); this.render(cell); }
  getElement() { return this.box; }
  render({ rowKey }) { if (rowKey !== this.rowKey) this.box.replaceChildren(openButton(rows[rowKey])); this.rowKey = rowKey; }
}
const columns = wide.map((name) => ({ name, header: name, width: 150 }));
columns.push({ name: "id", header: "Action", width: 150, renderer: { type: Action } });
show({ wide: (el) => new Grid({ el, columns, data: structuredClone(rows), bodyHeight: 450, columnOptions: { frozenCount: 1 }, usageStatistics: false }) });
