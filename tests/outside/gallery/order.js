// An order that is being changed, in each library's own dialog.

import dayjs from "dayjs";
import { createApp, reactive } from "vue";
import { slowly, tell } from "./common.js";

export const named = (label) => ({ label, value: label });
export const kinds = ["Freight", "Freight (air)", "Office", "Software", "Travel"];
export const speeds = ["Post", "Express", "Express plus"];
// Libraries differ in what they call a node's text.
const node = (label, children) => ({ label, title: label, key: label, value: label, children });
export const accounts = [node("Income", [node("Sales"), node("Fees")]), node("Costs", [node("Rent"), node("Wages")])];

export const isNew = location.search === "?new";
const blank = { delivery: null, opens: null, period: undefined, kinds: [], amount: null, speed: null, account: null };
export const stored = isNew ? blank : {
  delivery: new Date(2027, 0, 15, 9, 0),
  opens: new Date(2027, 0, 15, 8, 0),
  period: [new Date(2027, 0, 4), new Date(2027, 0, 8)],
  kinds: ["Office"],
  amount: 100,
  speed: "Post",
  account: null,
};

const written = (value, format) => value && dayjs(value).format(format);
export const saveOrder = ({ delivery, opens, period, kinds, amount, speed, account }) =>
  tell({
    delivery: written(delivery, "YYYY-MM-DD HH:mm"),
    opens: typeof opens === "string" ? opens.slice(0, 5) : written(opens, "HH:mm"),
    period: period?.map((day) => written(day, "YYYY-MM-DD")),
    kinds: kinds && [...kinds].sort(),
    amount: Number(amount),
    speed,
    account,
  });

// The site answers 200, and the page shows its objection in the library's own way.
export const refusing = (showError) => () => tell({}).then(() => slowly("Credit limit of 500 reached")).then(showError);

export function vueOrder(template, { plugins, state: own, ...more }) {
  const state = reactive({ ...stored, ...own });
  const buttons = `<button @click="save">Save</button> <button @click="approve">Approve</button>`;
  const setup = () => ({ state, kinds, speeds, accounts, named, open: true, save: () => saveOrder(state), ...more });
  const app = createApp({ template: template.replace("BUTTONS", buttons), setup });
  for (const plugin of plugins) app.use(...[plugin].flat());
  app.mount("#root");
}
