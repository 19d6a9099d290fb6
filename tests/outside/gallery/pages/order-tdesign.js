import TDesign, { MessagePlugin } from "tdesign-vue-next";
import english from "tdesign-vue-next/es/locale/en_US.mjs";
import "tdesign-vue-next/es/style/index.css";
import { isNew, refusing, vueOrder } from "../order.js";

const state = isNew ? { delivery: "", opens: "", period: [], account: "" } : { delivery: "2027-01-15 09:00:00", opens: "08:00", period: ["2027-01-04", "2027-01-08"], account: "" };
vueOrder(`<t-config-provider :global-config="english"><t-dialog :visible="open" header="Order 7" width="600" top="40px" :footer="false"><t-form>
    <t-form-item label="Delivery"><t-date-picker enable-time-picker v-model="state.delivery" /></t-form-item>
    <t-form-item label="Opens"><t-time-picker format="HH:mm" v-model="state.opens" /></t-form-item>
    <t-form-item label="Period"><t-date-range-picker v-model="state.period" /></t-form-item>
    <t-form-item label="Kinds"><t-select multiple :options="kinds.map(named)" v-model="state.kinds" /></t-form-item>
    <t-form-item label="Amount"><t-input-number :decimal-places="2" v-model="state.amount" /></t-form-item>
    <t-form-item label="Speed"><t-radio-group variant="default-filled" v-model="state.speed"><t-radio-button v-for="it in speeds" :value="it">{{ it }}</t-radio-button></t-radio-group></t-form-item>
    <t-form-item label="Account"><t-tree-select :data="accounts" v-model="state.account" /></t-form-item>
  </t-form>BUTTONS</t-dialog></t-config-provider>`, { plugins: [TDesign], state, english, approve: refusing((text) => MessagePlugin.error(text)) });
