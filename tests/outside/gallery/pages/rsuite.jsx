import { DatePicker, SelectPicker, Table, Toggle } from "rsuite";
import "rsuite/dist/rsuite.css";
import { isoDate, narrow, options, rows, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const { Cell, Column, HeaderCell } = Table;
show({
  grid: mount(() => (
    <Table virtualized height={500} data={rows}>
      {narrow.map((name) => <Column key={name} width={200} fixed={name === "Number"}><HeaderCell>{name}</HeaderCell><Cell dataKey={name} /></Column>)}
      <Column><HeaderCell>Action</HeaderCell><Cell>{(row) => <Open row={row} />}</Cell></Column>
    </Table>
  )),
  form: form(({ set }) => (
    <>
      <div><label>Payer</label><SelectPicker block virtualized data={options} onChange={set("payer")} /></div>
      <div><label>Due date</label><DatePicker block format="dd.MM.yyyy" onChange={(day) => set("due")(isoDate(day))} /></div>
      <Toggle onChange={set("approved")}>Approved</Toggle>
    </>
  )),
});
