import { Notify, QBtnToggle, QCard, QDialog, QSelect, Quasar } from "quasar";
import "quasar/dist/quasar.prod.css";
import icons from "quasar/icon-set/svg-material-icons.js";
import { refusing, vueOrder } from "../order.js";

const options = { components: { QBtnToggle, QCard, QDialog, QSelect }, plugins: { Notify }, iconSet: icons };
vueOrder(`<q-dialog :model-value="open" persistent><q-card style="width: 500px; padding: 20px">
    <q-select label="Kinds" multiple :options="kinds" v-model="state.kinds" />
    <p>Speed</p><q-btn-toggle :options="speeds.map(named)" v-model="state.speed" />
  <p>BUTTONS</p></q-card></q-dialog>`, { plugins: [[Quasar, options]], approve: refusing((message) => Notify.create({ type: "negative", message })) });
