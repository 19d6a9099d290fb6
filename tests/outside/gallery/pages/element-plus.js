import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, reactive } from "vue";
import { narrow, opened, options, rows, save, search, show } from "../common.js";

const state = reactive({ page: 1, found: [] });
const columns = narrow.map((title) => ({ title, key: title, dataKey: title, width: 200, fixed: title === "Number" }));
columns.push({ title: "Action", key: "do", width: 200, cellRenderer: ({ rowData }) => h("button", { onClick: () => opened(rowData) }, "Open") });
const find = async (text) => { state.found = text ? await search(text) : []; };
const page = (template) => (root) => {
  createApp({ template, setup: () => ({ state, rows, narrow, columns, options, opened, find }) }).use(ElementPlus).mount(root);
  if (template.includes("el-form")) save(() => state);
};
show({
  grid: page(`<el-table-v2 :columns="columns" :data="rows" :width="900" :height="450" fixed />`),
  paged: page(`<el-table :data="rows.slice(state.page * 75 - 75, state.page * 75)" height="400">
      <el-table-column v-for="name in narrow" :prop="name" :label="name" />
      <el-table-column label="Action" #default="{ row }"><button @click="opened(row)">Open</button></el-table-column>
    </el-table>
    <el-pagination v-model:current-page="state.page" :page-size="75" :total="300" layout="total, prev, pager, next" />`),
  form: page(`<el-form label-width="120px" style="width: 500px">
      <el-form-item label="Customer"><el-select v-model="state.customer" filterable remote :remote-method="find">
        <el-option v-for="name in state.found" :key="name" :value="name" /></el-select></el-form-item>
      <el-form-item label="Payer"><el-select-v2 v-model="state.payer" :options="options" /></el-form-item>
      <el-form-item label="Due date"><el-date-picker v-model="state.due" format="DD/MM/YYYY" value-format="YYYY-MM-DD" /></el-form-item>
      <el-form-item label="Approved"><el-switch v-model="state.approved" /></el-form-item>
      <el-form-item label="Receipt"><el-upload drag :auto-upload="false" :on-change="(file) => state.receipt = file.name">Drop it here</el-upload></el-form-item>
    </el-form>`),
});
