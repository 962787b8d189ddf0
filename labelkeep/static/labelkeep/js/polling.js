// Keeps the operator's place while htmx replaces polled parts. htmx itself restores the focus by id.
import { byId } from "./dom.js";

const CLICK_MS = 400;
const printOptions = new Map(); // Checkbox id to checked, for the boxes with data-kept.
let selectedIds = [];
let pointerDownAt = -Infinity;

document.addEventListener("change", ({ target }) => {
  if ("kept" in target.dataset) printOptions.set(target.id, target.checked);
});
document.addEventListener("pointerdown", () => { pointerDownAt = performance.now(); });
document.addEventListener("pointerup", () => { pointerDownAt = -Infinity; });

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  selectedIds = [...document.querySelectorAll(".tick :checked")].map((box) => box.id);
  // Replacing a button between pointerdown and pointerup would lose the click.
  if (byId("live") && performance.now() - pointerDownAt < CLICK_MS) detail.shouldSwap = false;
  const wasRedirected = new URL(detail.xhr.responseURL).pathname !== detail.pathInfo.requestPath.split("?")[0];
  if (!wasRedirected) return;
  // The user was signed out. Only live pages reload, so that a form keeps what was typed.
  detail.shouldSwap = false;
  if (byId("live")) location.reload();
});

function restoreCheckboxes() {
  for (const box of selectedIds.map(byId)) if (box) box.checked = true;
  for (const [id, checked] of printOptions) if (byId(id)) byId(id).checked = checked;
}

// Tells screen readers the new status, and focuses Print unless something else has the focus.
function announceStatus() {
  const announcer = byId("announcer");
  if (!announcer) return;
  const status = document.querySelector(".state h2").textContent.trim();
  if (announcer.textContent === status) return;
  announcer.textContent = status;
  if (document.activeElement !== document.body) return;
  document.querySelector("#print.primary")?.focus({ preventScroll: true });
}

document.addEventListener("htmx:afterSwap", () => {
  restoreCheckboxes();
  announceStatus();
});
