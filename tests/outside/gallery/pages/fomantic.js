import "fomantic-ui-css/semantic.css";
import jQuery from "jquery";
import { customers, isoDate, save, show } from "../common.js";

window.jQuery = jQuery;
await import("fomantic-ui-css/semantic.js");
show({
  form(root) {
    root.innerHTML = `<div class="ui form" style="width: 420px">
      <div class=field><label>Customer</label><div id=c class="ui search selection dropdown"><input type=hidden><i class="dropdown icon"></i><div class="default text">Search</div></div></div>
      <div class=field><label>Payer</label><select id=p class="ui dropdown"><option value="">Choose${customers.map((name) => `<option>${name}`).join("")}</select></div>
      <div class=field><label>Due date</label><div id=d class="ui calendar"><div class="ui input"><input placeholder=Date></div></div></div>
      <div class=field><div id=a class="ui toggle checkbox"><input type=checkbox class=hidden><label>Approved</label></div></div></div>`;
    const onResponse = (names) => ({ success: true, results: Object.values(names).map((name) => ({ name, value: name })) });
    const customer = jQuery("#c").dropdown({ apiSettings: { url: "/customers?q={query}", cache: false, onResponse } });
    const payer = jQuery("#p").dropdown();
    const due = jQuery("#d").calendar({ type: "date" });
    const approved = jQuery("#a").checkbox();
    save(() => ({ customer: customer.dropdown("get value"), payer: payer.dropdown("get value"), due: isoDate(due.calendar("get date")), approved: approved.checkbox("is checked") }));
  },
});
