import $ from "jquery";
import select2 from "select2";
import "select2/dist/css/select2.css";
import { customers, save, show } from "../common.js";

select2(window, $);
show({
  form(root) {
    root.innerHTML = `<p><label for=c>Customer</label> <select id=c style="width:250px"></select>
      <p><span>Payer</span> <select id=p style="width:250px"></select>`;
    const processResults = (names) => ({ results: names.map((id) => ({ id, text: id })) });
    $("#c").select2({ minimumInputLength: 2, placeholder: "Search", ajax: { url: "/customers", delay: 250, processResults } });
    $("#p").select2({ data: customers });
    save(() => ({ customer: $("#c").val(), payer: $("#p").val() }));
  },
});
