// Opens the browser's print dialog on a PDF, through a hidden frame.
import { byId, refreshLiveParts } from "../dom.js";
import { hasTypedText } from "../edits.js";
import { setOffline } from "../offline.js";

export const NEW_TAB_MS = 1000; // Enough for a form to open its PDF in a new tab.
const FETCH_TIMEOUT_MS = 180_000;
const FRAME_TIMEOUT_MS = 60_000;
const DIALOG_OPENS_WITHIN_MS = 30_000;
const RETRY_AFTER_MS = [5000, 10_000];
const PAUSE_BETWEEN_PRINTS_MS = 600;

// Phones and tablets cannot print a PDF from a frame, so there it opens in a new tab.
export const canPrintFromFrame = navigator.pdfViewerEnabled && !matchMedia("(pointer: coarse)").matches;

let queue = Promise.resolve();
let dialogClosed; // That of the latest print.
let dialogTakesFocus = false; // Until that is seen in this browser, a repeated request could print a second copy.

export async function fetchOrReload(url, options) {
  const reply = await fetch(url, { ...options, redirect: "manual", signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  if (reply.ok) return reply;
  // The user is signed out, or there is nothing to print. The reloaded page says which, but would lose a typed form.
  if (hasTypedText()) refreshLiveParts();
  else location.reload();
  throw new Error(`HTTP ${reply.status}`);
}

export const fetchPdf = async (url, options) => (await fetchOrReload(url, options)).blob();

// A browser ignores a print that comes while it is busy with another, so each waits for the dialog before it to close.
// Resolves to whether there was a PDF.
export function openPrintDialog(getPdf) {
  const printed = queue.then(async () => {
    try {
      const pdf = await getPdf();
      if (pdf.size) await printInFrame(pdf);
      setOffline(false);
      return pdf.size > 0;
    } catch {
      setOffline(true);
      return false;
    }
  });
  queue = printed.then(async (hadPdf) => {
    if (!hadPdf) return;
    await dialogClosed;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_BETWEEN_PRINTS_MS));
  });
  return printed;
}

// Resolves when the dialog that was last asked for has closed, to whether it was seen.
export const lastDialogClosed = () => dialogClosed;

// Resolves when the prints so far have ended, and the browser has had time to hand the last one over.
export const readyToPrint = () => queue;

// Resolves once the dialog has been asked for.
async function printInFrame(pdf) {
  // The previous frame is kept, because its print may not have finished.
  [...document.querySelectorAll(".print-frame")].slice(0, -1).forEach(removeFrame);
  dialogClosed = showDialogOrRetry(await loadFrame(pdf), pdf).catch(() => false);
}

// Chrome drops a request that comes while it still spools the print before, and that frame never prints afterwards.
// Nothing tells when spooling ends, so a request that opens no dialog is made again from a new frame.
async function showDialogOrRetry(frame, pdf) {
  for (const withinMs of RETRY_AFTER_MS) {
    if (!dialogTakesFocus || !document.hasFocus()) break;
    if (await showDialog(frame, withinMs)) return true;
    removeFrame(frame); // So that it cannot print late, as a second copy.
    frame = await loadFrame(pdf);
  }
  return showDialog(frame, DIALOG_OPENS_WITHIN_MS);
}

// Resolves to true when the dialog closes, or to false if none opens in time.
// Chrome sends no afterprint for a PDF. Its dialog takes the focus and gives it back, even in kiosk mode.
function showDialog(frame, withinMs) {
  const watching = new AbortController();
  const options = { signal: watching.signal };
  const focused = document.activeElement;
  return new Promise((resolve) => {
    const giveUp = setTimeout(resolve, withinMs, false);
    frame.contentWindow.addEventListener("afterprint", () => resolve(true));
    addEventListener("blur", () => {
      if (document.hasFocus()) return; // It only went to a frame.
      dialogTakesFocus = true;
      clearTimeout(giveUp);
      addEventListener("focus", () => resolve(true), options);
    }, options);
    frame.contentWindow.print();
    if (document.activeElement === frame) focused.focus({ preventScroll: true });
  }).finally(() => watching.abort());
}

function loadFrame(pdf) {
  byId("print-frame")?.removeAttribute("id");
  const frame = Object.assign(document.createElement("iframe"), {
    id: "print-frame",
    className: "print-frame",
    tabIndex: -1,
    ariaHidden: "true",
    src: URL.createObjectURL(pdf),
  });
  document.body.append(frame);
  return new Promise((resolve, reject) => {
    setTimeout(reject, FRAME_TIMEOUT_MS);
    frame.addEventListener("load", () => resolve(frame));
  });
}

function removeFrame(frame) {
  URL.revokeObjectURL(frame.src);
  frame.remove();
}
