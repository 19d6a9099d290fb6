import $ from "jquery";
import "jquery-ui-dist/jquery-ui.css";
import { isoDate, save, search, show } from "../common.js";

window.jQuery = $;
show({
  async form(root) {
    await import("jquery-ui-dist/jquery-ui.js");
    root.innerHTML = "<p><label>Customer <input id=c></label><p><label>Due date <input id=d></label>";
    let customer;
    $("#c").autocomplete({ minLength: 2, source: ({ term }, done) => search(term).then(done), select: (_, { item }) => { customer = item.value; } });
    $("#d").datepicker({ changeMonth: true, changeYear: true });
    save(() => ({ customer, due: isoDate($("#d").datepicker("getDate")) }));
  },
});
