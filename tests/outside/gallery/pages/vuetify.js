import { createApp, reactive } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import * as directives from "vuetify/directives";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import "vuetify/styles";
import { customers, narrow, opened, rows, save, search, show } from "../common.js";

const state = reactive({ found: [] });
const headers = [...narrow, "Action"].map((title) => ({ title, key: title }));
const find = async (text) => { if (text) state.found = await search(text); };
const page = (template) => (root) => {
  const vuetify = createVuetify({ components, directives, icons: { aliases, sets: { mdi } } });
  createApp({ template, setup: () => ({ state, rows, headers, customers, opened, find }) }).use(vuetify).mount(root);
};
const action = `<template #item.Action="{ item }"><button @click="opened(item)">Open</button></template>`;
show({
  grid: page(`<v-data-table-virtual :headers="headers" :items="rows" height="450" fixed-header>${action}</v-data-table-virtual>`),
  paged: page(`<v-data-table :headers="headers" :items="rows" items-per-page="100">${action}</v-data-table>`),
  form(root) {
    page(`<v-autocomplete label="Customer" v-model="state.customer" :items="state.found" @update:search="find" />
      <v-select label="Payer" v-model="state.payer" :items="customers" />
      <v-switch label="Approved" v-model="state.approved" />
      <v-file-input label="Receipt" @update:model-value="(file) => state.receipt = file.name" />`)(root);
    save(() => state);
  },
});
