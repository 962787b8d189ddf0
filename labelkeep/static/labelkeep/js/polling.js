// Keeps the operator's place while htmx replaces polled parts. htmx itself restores the focus by id.
import { byId } from "./dom.js";
import { keepEdits } from "./edits.js";

const CLICK_MS = 400;
let restoreEdits;
let pointerDownAt = -Infinity;

const isRefresh = ({ requestConfig }) => /\b(every|refresh)\b/.test(requestConfig.elt.getAttribute("hx-trigger"));
const hasOpenList = (part) => CSS.supports("selector(:open)") && part.querySelector("select:open");

document.addEventListener("pointerdown", () => { pointerDownAt = performance.now(); });
document.addEventListener("pointerup", () => { pointerDownAt = -Infinity; });

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  restoreEdits = isRefresh(detail) ? keepEdits(detail.target) : null;
  if (isRefresh(detail) && hasOpenList(detail.target)) detail.shouldSwap = false; // Replacing it would close it.
  // Replacing a button between pointerdown and pointerup would lose the click.
  if (byId("live") && performance.now() - pointerDownAt < CLICK_MS) detail.shouldSwap = false;
  const wasRedirected = new URL(detail.xhr.responseURL).pathname !== detail.pathInfo.requestPath.split("?")[0];
  if (!wasRedirected) return;
  // The user was signed out. Only live pages reload, so that a form keeps what was typed.
  detail.shouldSwap = false;
  if (byId("live")) location.reload();
});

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
  restoreEdits?.();
  restoreEdits = null;
  announceStatus();
});
