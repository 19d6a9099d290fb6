import Choices from "choices.js";
import "choices.js/public/assets/styles/choices.css";
import { options, save, search, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label for=c>Customer</label><select id=c></select><label for=p>Payer</label><select id=p></select>";
    const customer = new Choices("#c", { searchChoices: false });
    const payer = new Choices("#p", { choices: options, searchEnabled: false });
    root.querySelector("#c").addEventListener("search", async ({ detail }) => {
      const found = (await search(detail.value)).map((label) => ({ label, value: label }));
      customer.setChoices(found, "value", "label", true);
    });
    save(() => ({ customer: customer.getValue(true), payer: payer.getValue(true) }));
  },
});
