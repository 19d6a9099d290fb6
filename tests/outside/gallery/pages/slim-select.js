import SlimSelect from "slim-select";
import "slim-select/styles";
import { customers, save, show } from "../common.js";

show({
  form(root) {
    root.innerHTML = "<label for=p>Payer</label><select id=p></select>";
    const payer = new SlimSelect({ select: "#p", data: customers.map((text) => ({ text })) });
    save(() => ({ payer: payer.getSelected()[0] }));
  },
});
