import { Form, LocaleProvider, Modal, Toast } from "@douyinfe/semi-ui";
import english from "@douyinfe/semi-ui/lib/es/locale/source/en_GB";
import { accounts, kinds, named, refusing, speeds } from "../order.js";
import { reactOrder } from "../react-order.jsx";

reactOrder(({ values, set, buttons }) => {
  const bound = (field) => ({ field, initValue: values[field], onChange: set(field), style: { width: 300 } });
  return (
    <LocaleProvider locale={english}>
      <Modal visible title="Order 7" footer={buttons}>
        <Form labelPosition="left" labelWidth={90}>
          <Form.DatePicker label="Delivery" type="dateTime" {...bound("delivery")} />
          <Form.TimePicker label="Opens" format="HH:mm" {...bound("opens")} />
          <Form.DatePicker label="Period" type="dateRange" {...bound("period")} />
          <Form.Select label="Kinds" multiple optionList={kinds.map(named)} {...bound("kinds")} />
          <Form.InputNumber label="Amount" precision={2} {...bound("amount")} />
          <Form.RadioGroup label="Speed" type="button" options={speeds} {...bound("speed")} onChange={({ target }) => set("speed")(target.value)} />
          <Form.TreeSelect label="Account" treeData={accounts} {...bound("account")} />
        </Form>
      </Modal>
    </LocaleProvider>
  );
}, refusing((text) => Toast.error(text)));
