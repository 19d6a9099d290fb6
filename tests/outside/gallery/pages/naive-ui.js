import naive from "naive-ui";
import { createApp, h, reactive } from "vue";
import { narrow, opened, options, rows, save, search, show } from "../common.js";

const state = reactive({ found: [], due: null, customer: null, payer: null });
const columns = narrow.map((title) => ({ title, key: title }));
columns.push({ title: "Action", key: "do", render: (row) => h("button", { onClick: () => opened(row) }, "Open") });
const find = async (text) => { state.found = (await search(text)).map((label) => ({ label, value: label })); };
const page = (template) => (root) => {
  createApp({ template, setup: () => ({ state, rows, columns, options, find }) }).use(naive).mount(root);
  if (template.includes("n-form")) save(() => state);
};
const table = (more) => page(`<n-data-table :columns="columns" :data="rows" :row-key="(row) => row.id" ${more} />`);
show({
  grid: table(`:max-height="450" virtual-scroll`),
  paged: table(`:pagination="{ pageSize: 100 }"`),
  form: page(`<n-form style="width: 450px">
      <n-form-item label="Customer"><n-select v-model:value="state.customer" filterable remote :options="state.found" @search="find" /></n-form-item>
      <n-form-item label="Payer"><n-select v-model:value="state.payer" :options="options" /></n-form-item>
      <n-form-item label="Due date"><n-date-picker v-model:formatted-value="state.due" value-format="yyyy-MM-dd" /></n-form-item>
      <n-form-item label="Approved"><n-switch v-model:value="state.approved" /></n-form-item>
      <n-form-item label="Receipt"><n-upload :default-upload="false" @change="({ file }) => state.receipt = file.name"><n-button>Choose</n-button></n-upload></n-form-item>
    </n-form>`),
});
