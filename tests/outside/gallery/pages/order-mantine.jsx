import { MantineProvider, Modal, MultiSelect, NumberInput, Radio } from "@mantine/core";
import "@mantine/core/styles.css";
import { DatePickerInput, DateTimePicker } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { kinds, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => {
  const bound = (name) => ({ value: values[name], onChange: set(name) });
  return (
    <MantineProvider>
      <Modal opened title="Order 7" onClose={() => {}}>
        <DateTimePicker label="Delivery" {...bound("delivery")} />
        <DatePickerInput type="range" label="Period" {...bound("period")} />
        <MultiSelect label="Kinds" data={kinds} {...bound("kinds")} />
        <NumberInput label="Amount" prefix="€ " thousandSeparator="." decimalSeparator="," {...bound("amount")} />
        <Radio.Group label="Speed" {...bound("speed")}>{speeds.map((it) => <Radio key={it} value={it} label={it} />)}</Radio.Group>
        {buttons}
      </Modal>
    </MantineProvider>
  );
});
