import { createApp } from "vue";
import { VxeColumn, VxeTable, VxeUI } from "vxe-table";
import english from "vxe-table/es/locale/lang/en-US";
import "vxe-table/lib/style.css";
import { opened, rows, show, wide } from "../common.js";

VxeUI.setI18n("en-US", english);
VxeUI.setLanguage("en-US");
const template = `<vxe-table :data="rows" height="480" show-overflow :virtual-y-config="{ enabled: true, gt: 0 }" :virtual-x-config="{ enabled: true, gt: 0 }">
  <vxe-column v-for="name in wide" :field="name" :title="name" width="150" :fixed="name === 'Number' ? 'left' : ''" />
  <vxe-column title="Action" width="150"><template #default="{ row }"><button @click="opened(row)">Open</button></template></vxe-column></vxe-table>`;
show({ wide: (root) => createApp({ template, setup: () => ({ rows, wide, opened }) }).use(VxeTable).use(VxeColumn).mount(root) });
