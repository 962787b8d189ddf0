// Opens the customs section when a declaration is required, and adds lines to it.
import { byId } from "../dom.js";
import { appendRow, form, notifyChanged, rebuildRows } from "./form.js";

const MAX_LINES = 100;
const addButton = byId("add-line");

// The items of a removed box go with it, and those of later boxes take their box's new number.
export function removeItemsOfBox(piece) {
  for (const field of form.querySelectorAll("#lines [name$='-box']")) {
    const itsPiece = Number(field.value.trim() || 1);
    if (itsPiece === piece) field.closest(".customs-line").remove();
    else if (itsPiece > piece) field.value = itsPiece - 1;
  }
  addButton.hidden = byId("lines").children.length >= MAX_LINES;
  notifyChanged(form);
}

form.addEventListener("restoring", ({ detail }) => rebuildRows(byId("lines"), byId("line-pattern"), "line", detail));

byId("customs-need").addEventListener("htmx:afterSwap", () => {
  if (form.querySelector("[data-need=required], [data-need=contents]")) byId("customs").open = true;
});

addButton.hidden = false;
addButton.addEventListener("click", () => {
  appendRow(byId("lines"), byId("line-pattern"));
  addButton.hidden = byId("lines").children.length >= MAX_LINES;
});
