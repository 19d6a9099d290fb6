import { defineCustomElement } from "@revolist/revogrid/standalone/revo-grid.js";
import { opened, rows, show, wide } from "../common.js";

defineCustomElement();
show({
  wide(root) {
    const grid = document.createElement("revo-grid");
    const columns = wide.map((name) => ({ name, prop: name, size: 150, pin: name === "Number" ? "colPinStart" : undefined }));
    const cellTemplate = (h, { model }) => h("button", { onClick: () => opened(model) }, "Open");
    Object.assign(grid, { columns: [...columns, { name: "Action", prop: "id", cellTemplate }], source: rows, readonly: true });
    grid.style.height = "500px";
    root.append(grid);
  },
});
