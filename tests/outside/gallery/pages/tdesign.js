import TDesign from "tdesign-vue-next";
import english from "tdesign-vue-next/es/locale/en_US.mjs";
import "tdesign-vue-next/es/style/index.css";
import { createApp, reactive } from "vue";
import { narrow, opened, options, rows, save, show } from "../common.js";

const state = reactive({ payer: "", due: "", approved: false, files: [] });
const columns = narrow.map((title) => ({ title, colKey: title }));
columns.push({ title: "Action", colKey: "do", cell: (h, { row }) => h("button", { onClick: () => opened(row) }, "Open") });
const page = (inner) => (root) => {
  const template = `<t-config-provider :global-config="english">${inner}</t-config-provider>`;
  createApp({ template, setup: () => ({ state, rows, columns, options, english }) }).use(TDesign).mount(root);
  if (inner.includes("t-form")) save(() => ({ ...state, receipt: state.files[0]?.name }));
};
show({
  paged: page(`<t-table row-key="id" :data="rows" :columns="columns" :pagination="{ defaultCurrent: 1, defaultPageSize: 50, total: 300 }" />`),
  form: page(`<t-form style="width: 500px">
      <t-form-item label="Payer"><t-select v-model="state.payer" :options="options" :scroll="{ type: 'virtual' }" /></t-form-item>
      <t-form-item label="Due date"><t-date-picker v-model="state.due" /></t-form-item>
      <t-form-item label="Approved"><t-switch v-model="state.approved" /></t-form-item>
      <t-form-item label="Receipt"><t-upload v-model="state.files" :auto-upload="false" /></t-form-item></t-form>`),
});
