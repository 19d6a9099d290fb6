import { DataTable, DateInput, FileInput, FormField, Grommet, grommet, Select } from "grommet";
import { customers, isoDate, narrow, rows, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const columns = narrow.map((name) => ({ property: name, header: name }));
columns.push({ property: "id", header: "Action", render: (row) => <Open row={row} /> });
show({
  grid: mount(() => <Grommet theme={grommet}><DataTable columns={columns} data={rows} primaryKey="id" size="medium" /></Grommet>),
  form: form(({ values, set }) => (
    <Grommet theme={grommet}>
      <FormField label="Payer" htmlFor="p"><Select id="p" options={customers} value={values.payer ?? ""} onChange={({ option }) => set("payer")(option)} /></FormField>
      <FormField label="Due date" htmlFor="d"><DateInput id="d" format="dd/mm/yyyy" value={values.day} onChange={({ value }) => { set("day")(value); set("due")(value && isoDate(new Date(value))); }} /></FormField>
      <FormField label="Receipt" htmlFor="r"><FileInput id="r" onChange={(_, { files }) => set("receipt")(files[0]?.name)} /></FormField>
    </Grommet>
  )),
});
