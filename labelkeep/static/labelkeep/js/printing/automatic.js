// Prints that start without a click: after registering, and on opening a print run.
import { byId, refreshLiveParts } from "../dom.js";
import { focusNextStep, withButtonsLocked } from "./buttons.js";
import { canPrintFromFrame, fetchPdf, NEW_TAB_MS, openPrintDialog } from "./dialog.js";

// The server returns each label or ticket once, and then an empty reply.
async function printRegistered({ url, csrf }) {
  const fetchNext = () => fetchPdf(url, { method: "POST", headers: { "X-CSRFToken": csrf } });
  while (await openPrintDialog(fetchNext)) {
    if (byId("print-form")) focusNextStep();
    else refreshLiveParts();
  }
}

// A new print run is opened with #print. The fragment is removed, so that a reload or Back does not print again.
async function printRun() {
  const link = byId("run-pdf");
  if (!link || location.hash !== "#print") return;
  history.replaceState(null, "", location.pathname + location.search);
  if (!canPrintFromFrame) return link.focus();
  link.setAttribute("aria-busy", "true");
  if (await openPrintDialog(() => fetchPdf(link.href))) focusNextStep();
  link.removeAttribute("aria-busy");
}

// The tap opens the PDF in a new tab. This page then shows the print as recorded.
byId("tap-form")?.addEventListener("submit", () => {
  const url = new URL(location);
  url.searchParams.delete("tap");
  url.hash = "";
  setTimeout(() => location.replace(url), NEW_TAB_MS);
});

document.cookie = `needs_tap=${canPrintFromFrame ? 0 : 1}; path=/; samesite=lax`;
addEventListener("pageshow", printRun);

// The buttons are locked meanwhile, because pressing Enter would print the label a second time.
const autoPrint = byId("auto-print");
if (autoPrint && canPrintFromFrame) withButtonsLocked(() => printRegistered(autoPrint.dataset));
