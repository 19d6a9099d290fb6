import Cards from "@cloudscape-design/components/cards";
import DatePicker from "@cloudscape-design/components/date-picker";
import FileUpload from "@cloudscape-design/components/file-upload";
import FormField from "@cloudscape-design/components/form-field";
import Pagination from "@cloudscape-design/components/pagination";
import Select from "@cloudscape-design/components/select";
import { useState } from "react";
import { options, rows, show } from "../common.js";
import { form, mount, Open } from "../react.jsx";

const sections = ["Supplier", "Amount"].map((id) => ({ id, header: id, content: (row) => row[id] }));
sections.push({ id: "do", content: (row) => <Open row={row} /> });
show({
  cards: mount(() => {
    const [page, setPage] = useState(1);
    const pager = <Pagination currentPageIndex={page} pagesCount={5} onChange={({ detail }) => setPage(detail.currentPageIndex)} />;
    return <Cards items={rows.slice(page * 60 - 60, page * 60)} cardDefinition={{ header: (row) => row.Number, sections }} pagination={pager} />;
  }),
  form: form(({ values, set }) => (
    <>
      <FormField label="Payer">
        <Select virtualScroll options={options} placeholder="Choose" selectedOption={options.find((it) => it.value === values.payer) ?? null} onChange={({ detail }) => set("payer")(detail.selectedOption.value)} />
      </FormField>
      <FormField label="Due date"><DatePicker placeholder="YYYY/MM/DD" value={values.due ?? ""} onChange={({ detail }) => set("due")(detail.value)} /></FormField>
      <FormField label="Receipt">
        <FileUpload value={values.files ?? []} i18nStrings={{ uploadButtonText: () => "Choose file" }} onChange={({ detail }) => { set("files")(detail.value); set("receipt")(detail.value[0]?.name); }} />
      </FormField>
    </>
  )),
});
