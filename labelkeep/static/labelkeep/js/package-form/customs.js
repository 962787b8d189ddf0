// Opens the customs section when a declaration is required, and adds lines to it.
import { byId } from "../dom.js";
import { appendRow, form } from "./form.js";

const MAX_LINES = 100;
const addButton = byId("add-line");

byId("customs-need").addEventListener("htmx:afterSwap", () => {
  if (form.querySelector("[data-need=required]")) byId("customs").open = true;
});

addButton.hidden = false;
addButton.addEventListener("click", () => {
  appendRow(byId("lines"), byId("line-pattern"));
  addButton.hidden = byId("lines").children.length >= MAX_LINES;
});
