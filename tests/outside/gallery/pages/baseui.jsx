import { BaseProvider, LightTheme } from "baseui";
import { DatePicker } from "baseui/datepicker";
import { FileUploader } from "baseui/file-uploader";
import { FormControl } from "baseui/form-control";
import { Select } from "baseui/select";
import { Client } from "styletron-engine-monolithic";
import { Provider } from "styletron-react";
import { isoDate, search, show } from "../common.js";
import { form } from "../react.jsx";

const engine = new Client();
show({
  form: form(({ values, set }) => (
    <Provider value={engine}>
      <BaseProvider theme={LightTheme}>
        <FormControl label="Customer">
          <Select options={(values.found ?? []).map((id) => ({ id, label: id }))} value={values.customer ? [{ id: values.customer, label: values.customer }] : []} onInputChange={({ target }) => search(target.value).then(set("found"))} onChange={({ value }) => set("customer")(value[0]?.id)} />
        </FormControl>
        <FormControl label="Due date"><DatePicker value={values.day} onChange={({ date }) => { set("day")(date); set("due")(isoDate(date)); }} /></FormControl>
        <FormControl label="Receipt">
          <FileUploader fileRows={values.files ?? []} setFileRows={(files) => { set("files")(files); set("receipt")(files[0]?.file.name); }} />
        </FormControl>
      </BaseProvider>
    </Provider>
  )),
});
