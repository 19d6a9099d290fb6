import "layui/dist/css/layui.css";
import { customers, narrow, opened, rows, save, show } from "../common.js";

await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "/node_modules/layui/dist/layui.js", onload })));
show({
  paged(root) {
    root.innerHTML = "<table id=t></table>";
    const columns = narrow.map((field) => ({ field, title: field, fixed: field === "Number" ? "left" : "" }));
    columns.push({ title: "Action", templet: () => "<button lay-event=open>Open</button>" });
    const page = { layout: ["prev", "page", "next"], prev: "&lt;", next: "&gt;" };
    layui.table.render({ elem: "#t", cols: [columns], data: rows, height: 500, page, limit: 50 });
    layui.table.on("tool(t)", ({ data }) => opened(data));
  },
  form(root) {
    const item = (label, field) => `<div class=layui-form-item><label class=layui-form-label>${label}</label><div class=layui-input-block>${field}</div></div>`;
    root.innerHTML = `<div class=layui-form style="width: 500px">
      ${item("Payer", `<select id=p><option value="">Choose${customers.map((name) => `<option value="${name}">${name}`).join("")}</select>`)}
      ${item("Due date", "<input id=d class=layui-input>")}${item("Approved", "<input id=a type=checkbox lay-skin=switch>")}</div>`;
    const state = {};
    layui.form.render();
    layui.form.on("select", ({ value }) => { state.payer = value; });
    layui.form.on("switch", ({ elem }) => { state.approved = elem.checked; });
    layui.laydate.render({ elem: "#d", lang: "en" });
    save(() => ({ ...state, due: d.value }));
  },
});
