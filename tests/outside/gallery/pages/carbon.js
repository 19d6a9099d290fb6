import "@carbon/web-components/es/components/data-table/index.js";
import "@carbon/web-components/es/components/date-picker/index.js";
import "@carbon/web-components/es/components/dropdown/index.js";
import "@carbon/web-components/es/components/pagination/index.js";
import "@carbon/web-components/es/components/toggle/index.js";
import { customers, isoDate, narrow, openButton, rows, save, show } from "../common.js";

const tags = (tag, texts) => texts.map((text) => `<${tag} value="${text}">${text}</${tag}>`).join("");
show({
  paged(root) {
    root.innerHTML = `<cds-table><cds-table-head><cds-table-header-row>${tags("cds-table-header-cell", [...narrow, "Action"])}
      </cds-table-header-row></cds-table-head><cds-table-body></cds-table-body></cds-table>
      <cds-pagination total-items=300 page-size=75>${tags("cds-select-item", [75])}</cds-pagination>`;
    const lineFor = (row) => {
      const line = document.createElement("cds-table-row");
      line.innerHTML = tags("cds-table-cell", [...narrow.map((name) => row[name]), ""]);
      line.lastChild.append(openButton(row));
      return line;
    };
    const turnTo = (page) => root.querySelector("cds-table-body").replaceChildren(...rows.slice(page * 75 - 75, page * 75).map(lineFor));
    root.addEventListener("cds-pagination-changed-current", ({ detail }) => turnTo(detail.page));
    turnTo(1);
  },
  form(root) {
    root.innerHTML = `<cds-dropdown id=p title-text=Payer label=Choose>${tags("cds-dropdown-item", customers)}</cds-dropdown>
      <cds-date-picker id=d><cds-date-picker-input kind=single label-text="Due date" placeholder=mm/dd/yyyy></cds-date-picker-input></cds-date-picker>
      <cds-toggle id=a label-text=Approved></cds-toggle>`;
    save(() => ({ payer: p.value, due: isoDate(d.calendar?.selectedDates[0]), approved: a.toggled }));
  },
});
