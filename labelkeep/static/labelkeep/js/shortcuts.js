// Single-key shortcuts. A key clicks the control that names it in aria-keyshortcuts.
import { byId } from "./dom.js";
import { SCANNER_GAP_MS } from "./scan-guard.js";

let timer;
let lastKeyAt = 0;

function activate(control, key) {
  if (key !== "/") control.click();
  else if (byId("search")) byId("search").select();
  else location.assign(`${control.href}#search`);
}

document.addEventListener("keydown", (event) => {
  if (event.key.length > 1) return;
  clearTimeout(timer);
  const isScanner = event.timeStamp - lastKeyAt < SCANNER_GAP_MS;
  lastKeyAt = event.timeStamp;
  if (isScanner || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, select, textarea") || document.querySelector("[data-no-shortcuts]")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  timer = setTimeout(() => activate(control, event.key), SCANNER_GAP_MS);
});
