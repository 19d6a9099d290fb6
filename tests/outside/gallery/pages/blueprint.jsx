import { Button, FormGroup, MenuItem, Switch } from "@blueprintjs/core";
import "@blueprintjs/core/lib/css/blueprint.css";
import { DateInput } from "@blueprintjs/datetime";
import "@blueprintjs/datetime/lib/css/blueprint-datetime.css";
import { Select } from "@blueprintjs/select";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import { Cell, Column, Table } from "@blueprintjs/table";
import "@blueprintjs/table/lib/css/table.css";
import { enUS } from "date-fns/locale";
import { customers, narrow, rows, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const item = (name, { handleClick, modifiers }) => <MenuItem key={name} text={name} active={modifiers.active} onClick={handleClick} roleStructure="listoption" />;
const columns = narrow.map((name) => <Column key={name} name={name} cellRenderer={(y) => <Cell>{rows[y][name]}</Cell>} />);
columns.push(<Column key="do" name="Action" cellRenderer={(y) => <Cell interactive><Open row={rows[y]} /></Cell>} />);
show({
  grid: mount(() => <div style={{ height: 450 }}><Table numRows={300} defaultRowHeight={30} enableRowHeader={false}>{columns}</Table></div>),
  form: form(({ values, set }) => (
    <>
      <FormGroup label="Payer">
        <Select items={customers} itemRenderer={item} itemPredicate={(text, name) => name.toLowerCase().includes(text.toLowerCase())} onItemSelect={set("payer")}>
          <Button text={values.payer ?? "Choose"} />
        </Select>
      </FormGroup>
      <FormGroup label="Due date"><DateInput locale={enUS} value={values.due ?? null} onChange={set("due")} /></FormGroup>
      <Switch label="Approved" checked={Boolean(values.approved)} onChange={({ target }) => set("approved")(target.checked)} />
    </>
  )),
});
