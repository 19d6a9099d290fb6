import "@ui5/webcomponents/dist/Button.js";
import "@ui5/webcomponents/dist/ComboBox.js";
import "@ui5/webcomponents/dist/DatePicker.js";
import "@ui5/webcomponents/dist/FileUploader.js";
import "@ui5/webcomponents/dist/Label.js";
import "@ui5/webcomponents/dist/Option.js";
import "@ui5/webcomponents/dist/Select.js";
import "@ui5/webcomponents/dist/Switch.js";
import "@ui5/webcomponents/dist/Table.js";
import "@ui5/webcomponents/dist/TableCell.js";
import "@ui5/webcomponents/dist/TableGrowing.js";
import "@ui5/webcomponents/dist/TableHeaderCell.js";
import "@ui5/webcomponents/dist/TableHeaderRow.js";
import "@ui5/webcomponents/dist/TableRow.js";
import { registerLocaleDataLoader } from "@ui5/webcomponents-base/dist/asset-registries/LocaleData.js";
import english from "@ui5/webcomponents-localization/dist/generated/assets/cldr/en.json";
import { customers, isoDate, narrow, openButton, rows, save, show, slowly } from "../common.js";

registerLocaleDataLoader("en", async () => english);
const tags = (tag, texts) => texts.map((text) => `<${tag}>${text}</${tag}>`).join("");
show({
  more(root) {
    root.innerHTML = `<ui5-table><ui5-table-growing slot=features></ui5-table-growing>
      <ui5-table-header-row slot=headerRow>${tags("ui5-table-header-cell", [...narrow, "Action"])}</ui5-table-header-row></ui5-table>`;
    const growing = root.querySelector("ui5-table-growing");
    let count = 0;
    async function grow() {
      for (const row of await slowly(rows.slice(count, count + 100))) {
        const line = document.createElement("ui5-table-row");
        line.innerHTML = tags("ui5-table-cell", [...narrow.map((name) => row[name]), ""]);
        line.lastChild.append(openButton(row));
        root.firstChild.append(line);
      }
      count += 100;
      if (count === rows.length) growing.remove();
    }
    growing.addEventListener("load-more", grow);
    grow();
  },
  form(root) {
    const items = customers.map((name) => `<ui5-cb-item text="${name}"></ui5-cb-item>`).join("");
    root.innerHTML = `<p><ui5-label for=c>Customer</ui5-label> <ui5-combobox id=c>${items}</ui5-combobox>
      <p><ui5-label for=p>Payer</ui5-label> <ui5-select id=p>${tags("ui5-option", customers)}</ui5-select>
      <p><ui5-label for=d>Due date</ui5-label> <ui5-date-picker id=d></ui5-date-picker>
      <p><ui5-label for=a>Approved</ui5-label> <ui5-switch id=a></ui5-switch>
      <p><ui5-label for=r>Receipt</ui5-label> <ui5-file-uploader id=r></ui5-file-uploader>`;
    save(() => ({ customer: c.value, payer: p.selectedOption.textContent, due: isoDate(d.dateValue), approved: a.checked, receipt: r.files?.[0]?.name }));
  },
});
