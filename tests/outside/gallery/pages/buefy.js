import Buefy from "buefy";
import "buefy/dist/css/buefy.css";
import { createApp, reactive } from "vue";
import { isoDate, narrow, opened, rows, save, search, show } from "../common.js";

const state = reactive({ found: [], day: null, approved: false, file: null });
const find = async (text) => { state.found = await search(text); };
const page = (template) => (root) => {
  createApp({ template, setup: () => ({ state, rows, narrow, find, opened }) }).use(Buefy).mount(root);
  if (template.includes("b-field")) save(() => ({ ...state, due: isoDate(state.day), receipt: state.file?.name }));
};
show({
  paged: page(`<b-table :data="rows" paginated :per-page="60">
      <b-table-column v-for="name in narrow" :key="name" :field="name" :label="name" v-slot="{ row }">{{ row[name] }}</b-table-column>
      <b-table-column label="Action" v-slot="{ row }"><button @click="opened(row)">Open</button></b-table-column></b-table>`),
  form: page(`<div style="width: 420px">
      <b-field label="Customer"><b-autocomplete :data="state.found" @typing="find" @select="(name) => state.customer = name" /></b-field>
      <b-field label="Due date"><b-datepicker v-model="state.day" /></b-field>
      <b-field><b-switch v-model="state.approved">Approved</b-switch></b-field>
      <b-field label="Receipt"><b-upload v-model="state.file" drag-drop><p style="padding: 20px">{{ state.file?.name ?? "Drop a file here" }}</p></b-upload></b-field></div>`),
});
