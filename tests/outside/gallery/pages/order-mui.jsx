import { Autocomplete, Dialog, DialogTitle, FormLabel, Stack, TextField, ToggleButton, ToggleButtonGroup } from "@mui/material";
import { DateTimePicker, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { kinds, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => (
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Dialog open fullWidth>
      <DialogTitle>Order 7</DialogTitle>
      <Stack spacing={2} sx={{ padding: 3 }}>
        <DateTimePicker label="Delivery" value={values.delivery && dayjs(values.delivery)} onChange={set("delivery")} />
        <TimePicker label="Opens" value={values.opens && dayjs(values.opens)} onChange={set("opens")} />
        <Autocomplete multiple options={kinds} value={values.kinds} onChange={(_, it) => set("kinds")(it)} renderInput={(given) => <TextField {...given} label="Kinds" />} />
        <FormLabel>Speed</FormLabel>
        <ToggleButtonGroup exclusive value={values.speed} onChange={(_, it) => set("speed")(it)}>{speeds.map((it) => <ToggleButton key={it} value={it}>{it}</ToggleButton>)}</ToggleButtonGroup>
        {buttons}
      </Stack>
    </Dialog>
  </LocalizationProvider>
));
