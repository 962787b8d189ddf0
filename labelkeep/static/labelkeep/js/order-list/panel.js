// Opens an order in the side panel, and redraws its row when the panel has changed it.
import { byId } from "../dom.js";
import { recount } from "./selection.js";

const side = byId("order-side");
const panel = byId("order-panel");
let openId;

export const isPanelOpen = () => !side.hidden;
const isUnsaved = () => panel.querySelector("[data-unsaved]");
const mayLeave = () => !isUnsaved() || confirm(side.dataset.question);

function markOpenRow() {
  for (const row of document.querySelectorAll("tr[data-order]")) row.classList.toggle("is-open", row.dataset.order === openId);
}

export async function openOrder(row, { takeFocus = true } = {}) {
  if (!mayLeave()) return;
  const { href } = row.querySelector(".open-order");
  openId = row.dataset.order;
  markOpenRow();
  await htmx.ajax("GET", new URL(href).pathname, { source: panel, target: panel });
  if (openId !== row.dataset.order) return;
  side.hidden = false;
  side.scrollTop = 0;
  if (takeFocus) side.focus({ preventScroll: true });
}

export function closePanel() {
  if (!mayLeave()) return;
  byId(`open-order-${openId}`)?.focus();
  side.hidden = true;
  panel.replaceChildren();
  openId = undefined;
  markOpenRow();
}

byId("close-order").addEventListener("click", closePanel);

byId("orders")?.addEventListener("click", (event) => {
  const row = event.target.closest("tr[data-order]");
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!row || wantsNewTab || event.target.closest(".tick, a:not(.open-order)") || String(getSelection())) return;
  event.preventDefault();
  openOrder(row);
});

async function redrawRow(id) {
  const row = byId(`order-row-${id}`);
  if (!row) return;
  await htmx.ajax("GET", row.dataset.url, { source: row, target: row, swap: "outerHTML" });
  markOpenRow();
  recount();
}

document.body.addEventListener("order-changed", ({ detail }) => [detail.id, ...(detail.others ?? [])].forEach(redrawRow));

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
