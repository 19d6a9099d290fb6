import { ref } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import * as directives from "vuetify/directives";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import "vuetify/styles";
import { refusing, vueOrder } from "../order.js";

const vuetify = createVuetify({ components, directives, icons: { aliases, sets: { mdi } } });
const error = ref("");
vueOrder(`<v-dialog :model-value="open" persistent width="560"><v-card title="Order 7"><v-card-text>
    <v-select label="Kinds" multiple chips :items="kinds" v-model="state.kinds" />
    <v-number-input label="Amount" :precision="2" v-model="state.amount" />
    <v-radio-group label="Speed" inline v-model="state.speed"><v-radio v-for="it in speeds" :value="it" :label="it" /></v-radio-group>
  BUTTONS</v-card-text></v-card></v-dialog>
  <v-snackbar :model-value="Boolean(error)" color="error" :text="error" />`, { plugins: [vuetify], error, approve: refusing((text) => { error.value = text; }) });
