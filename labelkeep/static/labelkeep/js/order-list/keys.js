// Working down the list by keyboard. No key buys.
import { byId } from "../dom.js";
import { openMenu } from "./menus.js";
import { closePanel, isPanelOpen, openOrder } from "./panel.js";

const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const currentRow = () => document.activeElement.closest("tr[data-order]") ?? document.querySelector("tr.is-open");

function move(step) {
  const rows = [...document.querySelectorAll("tr[data-order]")];
  const next = currentRow() ? rows[rows.indexOf(currentRow()) + step] : rows[0];
  next?.querySelector(".open-order").focus();
  if (next && isPanelOpen()) openOrder(next, { takeFocus: false });
}

function escape() {
  const menu = openMenu();
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (isPanelOpen()) {
    closePanel();
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") return escape();
  if (target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (key.startsWith("Arrow") && !target.closest("tr[data-order]")) return; // Elsewhere the arrows scroll.
  if (key in STEPS) move(STEPS[key]);
  else if (key === "x") currentRow()?.querySelector("[name=order]").click();
  else if (key === "a") byId("order-actions")?.querySelector("summary, button[formaction]")?.focus();
  else return;
  event.preventDefault();
});
