import ElementPlus, { ElMessage } from "element-plus";
import "element-plus/dist/index.css";
import { refusing, vueOrder } from "../order.js";

vueOrder(`<el-dialog :model-value="open" title="Order 7"><el-form label-width="120px">
    <el-form-item label="Delivery"><el-date-picker type="datetime" v-model="state.delivery" /></el-form-item>
    <el-form-item label="Opens"><el-time-picker format="HH:mm" v-model="state.opens" /></el-form-item>
    <el-form-item label="Period"><el-date-picker type="daterange" v-model="state.period" /></el-form-item>
    <el-form-item label="Kinds"><el-select multiple v-model="state.kinds"><el-option v-for="it in kinds" :value="it" /></el-select></el-form-item>
    <el-form-item label="Amount"><el-input-number :precision="2" v-model="state.amount" /></el-form-item>
    <el-form-item label="Speed"><el-radio-group v-model="state.speed"><el-radio-button v-for="it in speeds" :value="it" :label="it" /></el-radio-group></el-form-item>
    <el-form-item label="Account"><el-tree-select :data="accounts" v-model="state.account" /></el-form-item>
  </el-form>BUTTONS</el-dialog>`, { plugins: [ElementPlus], approve: refusing((text) => ElMessage.error(text)) });
