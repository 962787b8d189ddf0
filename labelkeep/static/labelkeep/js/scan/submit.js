// Posts scans in order and shows each result. The field is emptied at once and never replaced, so no scan is lost.
import { byId, refreshLiveParts } from "../dom.js";
import { keepEdits } from "../edits.js";
import { canPrintFromFrame, NEW_TAB_MS, readyToPrint } from "../printing/dialog.js";
import { field, focusField, form } from "./field.js";
import { play } from "./sounds.js";

const TIMEOUT_MS = 20_000;
const headers = canPrintFromFrame ? { "X-Print-Frame": "1" } : {}; // Without it, the server asks for a tap.
const noResult = byId("scan-result").cloneNode(true);
const failedCodes = new Set();
let queue = Promise.resolve();

function clearResult() {
  byId("scan-result").replaceWith(noResult.cloneNode(true));
  byId("scan-announcer").textContent = "";
}

function showResult(page) {
  for (const replacement of page.querySelectorAll("[data-scanned][id]")) {
    const current = byId(replacement.id);
    if (!current) continue;
    const restoreEdits = current.id === "scan-result" ? null : keepEdits(current); // A result is about a new box.
    current.replaceWith(replacement);
    restoreEdits?.();
    htmx.process(replacement);
  }
  const result = document.querySelector("[data-sound]");
  byId("scan-announcer").textContent = result?.innerText ?? "";
  play(result?.dataset.sound);
  focusField();
}

async function send(url, body) {
  const code = body.get("code");
  try {
    const reply = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.redirected && page.getElementById("scan")) { // A scanned command.
      await readyToPrint();
      return location.assign(reply.url);
    }
    if (reply.redirected) location.reload(); // The user was signed out.
    if (!page.querySelector("[data-scanned]")) throw new Error(`HTTP ${reply.status}`);
    showResult(page);
    failedCodes.delete(code);
    document.dispatchEvent(new Event("scanned"));
  } catch {
    if (code) failedCodes.add(code);
    clearResult(); // The last box's result must not pass for this one's.
    play("bad");
  }
  byId("scan-lost").hidden = !failedCodes.size;
  byId("scan-lost").querySelector("strong").textContent = [...failedCodes].join(", ");
}

// A form with data-scan, such as Undo in a result, joins the same queue.
document.addEventListener("submit", (event) => {
  const submitted = event.target;
  const isScan = submitted === form;
  if ("endsResult" in submitted.dataset) {
    setTimeout(() => {
      if (submitted.isConnected) clearResult();
      refreshLiveParts();
    }, NEW_TAB_MS);
  }
  if (!isScan && !("scan" in submitted.dataset)) return;
  event.preventDefault();
  const body = new FormData(submitted, event.submitter);
  if (isScan) field.value = "";
  focusField();
  if (!isScan || body.get("code").trim()) queue = queue.then(() => send(submitted.getAttribute("action"), body));
});

// A printer's error arrives a moment after the scan, when the operator may have looked away, so it gets a sound.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (!target.matches(".scan-result.success .sent") || !target.querySelector(".notice")) return;
  target.closest(".scan-result").classList.remove("success");
  play(target.querySelector(".error") ? "bad" : "wait");
});
