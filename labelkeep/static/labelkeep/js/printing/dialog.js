// Opens the browser's print dialog on a PDF, through a hidden frame.
import { byId, refreshLiveParts } from "../dom.js";
import { hasTypedText } from "../edits.js";
import { setOffline } from "../offline.js";

const FETCH_TIMEOUT_MS = 180_000;
const FRAME_TIMEOUT_MS = 60_000;
const PAUSE_BETWEEN_PRINTS_MS = 600; // A browser ignores a print that comes while it is busy with another.

// Phones and tablets cannot print a PDF from a frame, so there it opens in a new tab.
export const canPrintFromFrame = navigator.pdfViewerEnabled && !matchMedia("(pointer: coarse)").matches;

let queue = Promise.resolve();

export async function fetchOrReload(url, options) {
  const reply = await fetch(url, { ...options, redirect: "manual", signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  if (reply.ok) return reply;
  // The user is signed out, or there is nothing to print. The reloaded page says which, but would lose a typed form.
  if (hasTypedText()) refreshLiveParts();
  else location.reload();
  throw new Error(`HTTP ${reply.status}`);
}

export const fetchPdf = async (url, options) => (await fetchOrReload(url, options)).blob();

// Prints are queued, so that none of several quick scans is dropped. Resolves to whether there was a PDF.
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
  queue = printed.then((hadPdf) => hadPdf && new Promise((resolve) => setTimeout(resolve, PAUSE_BETWEEN_PRINTS_MS)));
  return printed;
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
      frame.contentWindow.print();
      if (document.activeElement === frame) focused.focus({ preventScroll: true });
      resolve();
    });
  });
}
