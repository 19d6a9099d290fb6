import { FileInput, MantineProvider, Select, Switch } from "@mantine/core";
import "@mantine/core/styles.css";
import { DatePickerInput } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { customers, isoDate, show } from "../common.js";
import { form } from "../react.jsx";

show({
  form: form(({ set }) => (
    <MantineProvider>
      <Select label="Customer" searchable limit={10} data={customers} onChange={set("customer")} />
      <Select label="Payer" data={customers} onChange={set("payer")} />
      <DatePickerInput label="Due date" placeholder="Pick a date" onChange={(day) => set("due")(isoDate(day))} />
      <Switch label="Approved" onChange={(event) => set("approved")(event.target.checked)} />
      <FileInput label="Receipt" onChange={(file) => set("receipt")(file.name)} />
    </MantineProvider>
  )),
});
