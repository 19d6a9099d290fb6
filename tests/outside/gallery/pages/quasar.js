import { QFile, QSelect, QTable, QTd, QToggle, Quasar } from "quasar";
import "quasar/dist/quasar.prod.css";
import icons from "quasar/icon-set/svg-material-icons.js";
import { createApp, reactive } from "vue";
import { customers, narrow, opened, rows, save, search, show } from "../common.js";

const state = reactive({ found: [], customer: null, payer: null, approved: false, file: null });
const columns = [...narrow, "Action"].map((name) => ({ name, label: name, field: name }));
const find = (text, update) => search(text).then((found) => update(() => { state.found = found; }));
const page = (template) => (root) => {
  const components = { QFile, QSelect, QTable, QTd, QToggle };
  createApp({ template, setup: () => ({ state, rows, columns, customers, find, opened }) }).use(Quasar, { components, iconSet: icons }).mount(root);
  if (template.includes("q-select")) save(() => ({ ...state, receipt: state.file?.name }));
};
show({
  paged: page(`<q-table :rows="rows" :columns="columns" row-key="id" :pagination="{ rowsPerPage: 50 }">
      <template #body-cell-Action="props"><q-td :props="props"><button @click="opened(props.row)">Open</button></q-td></template></q-table>`),
  form: page(`<div style="width: 420px">
      <q-select label="Customer" v-model="state.customer" use-input :options="state.found" @filter="find" />
      <q-select label="Payer" v-model="state.payer" :options="customers" />
      <q-toggle label="Approved" v-model="state.approved" />
      <q-file label="Receipt" v-model="state.file" /></div>`),
});
