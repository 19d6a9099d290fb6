import naive, { createDiscreteApi } from "naive-ui";
import { isNew, refusing, stored, vueOrder } from "../order.js";

const { message } = createDiscreteApi(["message"]);
const state = isNew ? { period: null } : { delivery: Number(stored.delivery), opens: Number(stored.opens), period: stored.period.map(Number) };
vueOrder(`<n-modal :show="open" preset="card" title="Order 7" style="width: 560px"><n-form label-placement="left" label-width="90">
    <n-form-item label="Delivery"><n-date-picker type="datetime" v-model:value="state.delivery" /></n-form-item>
    <n-form-item label="Opens"><n-time-picker format="HH:mm" v-model:value="state.opens" /></n-form-item>
    <n-form-item label="Period"><n-date-picker type="daterange" v-model:value="state.period" /></n-form-item>
    <n-form-item label="Kinds"><n-select multiple :options="kinds.map(named)" v-model:value="state.kinds" /></n-form-item>
    <n-form-item label="Amount"><n-input-number :precision="2" v-model:value="state.amount" /></n-form-item>
    <n-form-item label="Speed"><n-radio-group v-model:value="state.speed"><n-radio-button v-for="it in speeds" :value="it" :label="it" /></n-radio-group></n-form-item>
    <n-form-item label="Account"><n-tree-select :options="accounts" v-model:value="state.account" /></n-form-item>
  </n-form>BUTTONS</n-modal>`, { plugins: [naive], state, approve: refusing((text) => message.error(text)) });
