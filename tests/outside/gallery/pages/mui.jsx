import { Autocomplete, FormControlLabel, MenuItem, Switch, TextField } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { customers, rows, show, wide } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const columns = wide.map((field) => ({ field, width: 160 }));
columns.push({ field: "Action", renderCell: ({ row }) => <Open row={row} /> });
show({
  wide: mount(() => <div style={{ height: 520 }}><DataGrid rows={rows} columns={columns} /></div>),
  form: form(({ values, set }) => (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Autocomplete options={customers} onChange={(_, it) => set("customer")(it)} renderInput={(given) => <TextField {...given} label="Customer" />} />
      <TextField select label="Payer" value={values.payer ?? ""} onChange={(event) => set("payer")(event.target.value)}>
        {customers.map((it) => <MenuItem key={it} value={it}>{it}</MenuItem>)}
      </TextField>
      <DatePicker label="Due date" onChange={(date) => set("due")(date?.format("YYYY-MM-DD"))} />
      <FormControlLabel label="Approved" control={<Switch onChange={(_, on) => set("approved")(on)} />} />
    </LocalizationProvider>
  )),
});
