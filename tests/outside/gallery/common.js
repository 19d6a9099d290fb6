// What the gallery's pages share. Each tells the server what its widgets themselves hold.

const SUPPLIERS = ["Acme", "Bolt", "Cyan", "Dune", "Echo", "Fern", "Gull"];
const count = (length, make) => Array.from({ length }, (_, index) => make(index));

export const notes = count(14, (index) => `Note ${index + 1}`);
export const customers = count(200, (index) => `Customer ${index + 1}`);
export const options = customers.map((name) => ({ label: name, value: name }));

// Forty rows in the middle are equal.
export const rows = count(300, (index) => {
  const n = index >= 100 && index < 140 ? 100 : index;
  return {
    id: index,
    Number: `INV-${1001 + n}`,
    Supplier: SUPPLIERS[n % 7],
    Amount: `${n * 3 + 10}.00`,
    ...Object.fromEntries(notes.map((name, x) => [name, `n${n}.${x}`])),
  };
});
export const narrow = ["Number", "Supplier", "Amount"];
export const wide = [...narrow, ...notes];

export const tell = (state) => fetch("/told", { method: "POST", body: JSON.stringify(state) });
export const opened = (row) => tell({ opened: row.id });
export const search = (text) =>
  fetch(`/customers?q=${encodeURIComponent(text)}`).then((reply) => reply.json());
export const slowly = (value) => fetch("/slow").then(() => value);
export const isoDate = (date) =>
  date && [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((n) => `${n}`.padStart(2, "0")).join("-");

export function openButton(row) {
  const button = Object.assign(document.createElement("button"), { textContent: "Open" });
  button.onclick = () => opened(row);
  return button;
}

// Adds Save below a form. It sends what `read` gives.
export function save(read) {
  const button = Object.assign(document.createElement("button"), { textContent: "Save" });
  button.style = "margin-top: 12px; padding: 6px 20px; border: 1px solid";
  button.onclick = () => tell(read());
  document.querySelector("main").append(button);
}

export const show = (exhibits) => exhibits[location.search.slice(1)](document.getElementById("root"));
