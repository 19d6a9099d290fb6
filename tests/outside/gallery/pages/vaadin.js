import "@vaadin/combo-box";
import "@vaadin/date-picker";
import "@vaadin/grid";
import "@vaadin/upload";
import "@vaadin/vaadin-lumo-styles/dist/lumo.css";
import { openButton, rows, save, search, show, wide } from "../common.js";

show({
  wide(root) {
    const columns = wide.map((name) => `<vaadin-grid-column path="${name}" header="${name}" width=140px ${name === "Number" ? "frozen" : ""}></vaadin-grid-column>`);
    root.innerHTML = `<vaadin-grid id=g>${columns.join("")}<vaadin-grid-column id=a header=Action></vaadin-grid-column></vaadin-grid>`;
    a.renderer = (cell, _, { item }) => cell.replaceChildren(openButton(item));
    g.items = rows;
  },
  form(root) {
    root.innerHTML = `<div style="display: grid; width: 420px"><vaadin-combo-box id=c label=Customer></vaadin-combo-box>
      <vaadin-date-picker id=d label="Due date"></vaadin-date-picker>
      <label>Receipt</label><vaadin-upload id=r no-auto></vaadin-upload></div>`;
    c.dataProvider = ({ filter }, give) => search(filter).then((found) => give(found, found.length));
    save(() => ({ customer: c.value, due: d.value, receipt: r.files[0]?.name }));
  },
});
