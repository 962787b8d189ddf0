// Opens the browser's print dialog on a PDF, through a hidden frame.
import { byId, refreshLiveParts } from "../dom.js";
import { hasTypedText } from "../edits.js";
import { setOffline } from "../offline.js";

export const NEW_TAB_MS = 1000; // Enough for a form to open its PDF in a new tab.
const FETCH_TIMEOUT_MS = 180_000;
const FRAME_TIMEOUT_MS = 60_000;
const DIALOG_OPENS_WITHIN_MS = 30_000;
const PAUSE_BETWEEN_PRINTS_MS = 600;

// Phones and tablets cannot print a PDF from a frame, so there it opens in a new tab.
export const canPrintFromFrame = navigator.pdfViewerEnabled && !matchMedia("(pointer: coarse)").matches;

let queue = Promise.resolve();
let dialogClosed; // That of the latest print.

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

// Chrome sends no afterprint for a PDF. Its dialog takes the focus and gives it back, even in kiosk mode.
function watchDialog(frame) {
  const giveUpAt = performance.now() + DIALOG_OPENS_WITHIN_MS;
  let hadFocus = document.hasFocus();
  let isOpen = false;
  let timer;
  return new Promise((resolve) => {
    frame.contentWindow.addEventListener("afterprint", resolve);
    timer = setInterval(() => {
      const hasFocus = document.hasFocus();
      isOpen ||= hadFocus && !hasFocus;
      hadFocus = hasFocus;
      if (isOpen ? hasFocus : performance.now() > giveUpAt) resolve();
    }, 20);
  }).then(() => clearInterval(timer));
}

function printInFrame(pdf) {
  // The previous frame is kept, because its print may not have finished.
  for (const old of [...document.querySelectorAll(".print-frame")].slice(0, -1)) {
    URL.revokeObjectURL(old.src);
    old.remove();
  }
  byId("print-frame")?.removeAttribute("id");
  const frame = Object.assign(document.createElement("iframe"), {
    id: "print-frame",
    className: "print-frame",
    tabIndex: -1,
    ariaHidden: "true",
    src: URL.createObjectURL(pdf),
  });
  const focused = document.activeElement;
  document.body.append(frame);
  return new Promise((resolve, reject) => {
    setTimeout(reject, FRAME_TIMEOUT_MS);
    frame.addEventListener("load", () => {
      dialogClosed = watchDialog(frame);
      frame.contentWindow.print();
      if (document.activeElement === frame) focused.focus({ preventScroll: true });
      resolve();
    });
  });
}
