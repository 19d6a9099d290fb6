import * as Fluent from "@fluentui/react-components";
import { useState } from "react";
import { customers, narrow, rows, search, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const { Combobox, DataGrid, DataGridBody, DataGridCell, DataGridHeader, DataGridHeaderCell, DataGridRow, Dropdown, Field, FluentProvider, Option, Switch } = Fluent;
const columns = [...narrow, "Action"].map((name) =>
  Fluent.createTableColumn({ columnId: name, renderHeaderCell: () => name, renderCell: (row) => row[name] ?? <Open row={row} /> }),
);
const listed = (names) => names.map((name) => <Option key={name}>{name}</Option>);

// It grows as its end is scrolled into view.
function Grid() {
  const [count, setCount] = useState(100);
  const grow = ({ target }) => target.scrollTop + 600 > target.scrollHeight && setCount(count + 100);
  return (
    <FluentProvider theme={Fluent.webLightTheme} style={{ height: 500, overflow: "auto" }} onScroll={grow}>
      <DataGrid items={rows.slice(0, count)} columns={columns}>
        <DataGridHeader><DataGridRow>{(it) => <DataGridHeaderCell>{it.renderHeaderCell()}</DataGridHeaderCell>}</DataGridRow></DataGridHeader>
        <DataGridBody>{({ item, rowId }) => <DataGridRow key={rowId}>{(it) => <DataGridCell>{it.renderCell(item)}</DataGridCell>}</DataGridRow>}</DataGridBody>
      </DataGrid>
    </FluentProvider>
  );
}
show({
  grid: mount(Grid),
  form: form(({ values, set }) => (
    <FluentProvider theme={Fluent.webLightTheme}>
      <Field label="Customer">
        <Combobox onChange={({ target }) => search(target.value).then(set("found"))} onOptionSelect={(_, it) => set("customer")(it.optionText)}>{listed(values.found ?? [])}</Combobox>
      </Field>
      <Field label="Payer"><Dropdown onOptionSelect={(_, it) => set("payer")(it.optionText)}>{listed(customers)}</Dropdown></Field>
      <Switch label="Approved" onChange={(_, it) => set("approved")(it.checked)} />
    </FluentProvider>
  )),
});
