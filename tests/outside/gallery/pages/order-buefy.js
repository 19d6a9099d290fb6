import Buefy, { ToastProgrammatic } from "buefy";
import "buefy/dist/css/buefy.css";
import { refusing, vueOrder } from "../order.js";

vueOrder(`<div style="width: 460px">
    <b-field label="Delivery"><b-datetimepicker v-model="state.delivery" /></b-field>
    <b-field label="Opens"><b-timepicker v-model="state.opens" /></b-field>
    <b-field label="Period"><b-datepicker range v-model="state.period" /></b-field>
    <b-field label="Kinds"><b-taginput autocomplete open-on-focus :data="kinds" v-model="state.kinds" /></b-field>
    <b-field label="Amount"><b-numberinput min-step="0.01" v-model="state.amount" /></b-field>
    <b-field label="Speed"><b-radio-button v-for="it in speeds" :native-value="it" v-model="state.speed">{{ it }}</b-radio-button></b-field>
  BUTTONS</div>`, { plugins: [Buefy], approve: refusing((message) => new ToastProgrammatic().open({ message, type: "is-danger" })) });
