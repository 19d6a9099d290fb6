import { Cell, Column, ComboBox, DatePicker, defaultTheme, Item, Picker, Provider, Row, TableBody, TableHeader, TableView, useAsyncList } from "@adobe/react-spectrum";
import { options, rows, search, show, wide } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const columns = [...wide, "Action"].map((id) => ({ id }));
const item = ({ value }) => <Item key={value}>{value}</Item>;
show({
  wide: mount(() => (
    <Provider theme={defaultTheme}>
      <TableView aria-label="Invoices" height={480}>
        <TableHeader columns={columns}>{({ id }) => <Column width={150}>{id}</Column>}</TableHeader>
        <TableBody items={rows}>{(row) => <Row>{(name) => <Cell>{row[name] ?? <Open row={row} />}</Cell>}</Row>}</TableBody>
      </TableView>
    </Provider>
  )),
  form: form(({ set }) => {
    const list = useAsyncList({ load: async ({ filterText }) => ({ items: (await search(filterText ?? "")).map((value) => ({ value })) }) });
    return (
      <Provider theme={defaultTheme}>
        <ComboBox label="Customer" width="100%" items={list.items} inputValue={list.filterText} onInputChange={list.setFilterText} loadingState={list.loadingState} onSelectionChange={set("customer")}>{item}</ComboBox>
        <Picker label="Payer" width="100%" items={options} onSelectionChange={set("payer")}>{item}</Picker>
        <DatePicker label="Due date" width="100%" onChange={(day) => set("due")(day?.toString())} />
      </Provider>
    );
  }),
});
