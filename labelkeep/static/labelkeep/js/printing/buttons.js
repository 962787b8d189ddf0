// Print buttons and links, which print without leaving the page.
import { byId, refreshLiveParts } from "../dom.js";
import { setOffline } from "../offline.js";
import { canPrintFromFrame, fetchOrReload, fetchPdf, NEW_TAB_MS, openPrintDialog } from "./dialog.js";

const DOUBLE_CLICK_MS = 600;
const { classList } = document.documentElement;

// Ignores the print buttons while `task` runs, and for `extraMs` afterwards.
export async function withButtonsLocked(task, extraMs = 0) {
  if (classList.contains("is-printing")) return;
  classList.add("is-printing");
  await task();
  setTimeout(() => classList.remove("is-printing"), extraMs);
}

// After a label the focus goes to its customs forms, if they are due, and otherwise to the next package.
export function focusNextStep(pressedButton) {
  const formsDue = pressedButton?.id !== "forms" && document.querySelector("#forms.primary");
  (formsDue || byId("next"))?.focus();
  refreshLiveParts();
}

// The PDF is fetched before the form is posted, so that a print that cannot happen is not recorded.
async function printInBrowser(form, button) {
  const body = new FormData(form, button);
  const url = new URL(button.dataset.print, location);
  for (const [name, value] of body) if (["start", "package", "sort"].includes(name)) url.searchParams.append(name, value);
  const action = button.getAttribute("formaction") ?? form.action;
  const printed = await openPrintDialog(async () => {
    const pdf = await fetchPdf(url);
    await fetchOrReload(action, { method: "POST", body, headers: { "X-Print-Frame": "1" } });
    return pdf;
  });
  if (printed) focusNextStep(button);
}

// Posts in the background, so that a half-typed form on the same page is kept.
async function sendToPrinter(form, button) {
  const reply = await fetch(form.action, { method: "POST", body: new FormData(form, button) }).catch(() => null);
  setOffline(!reply?.ok);
  refreshLiveParts();
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  const usesDialog = Boolean(button?.dataset.print);
  if (usesDialog && !canPrintFromFrame) {
    setTimeout(refreshLiveParts, NEW_TAB_MS);
  } else if (usesDialog || "stays" in form.dataset) {
    event.preventDefault();
    withButtonsLocked(() => (usesDialog ? printInBrowser : sendToPrinter)(form, button), DOUBLE_CLICK_MS);
  }
});

// Links print documents that are not recorded, such as a handover's list.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-print]");
  if (!link || !canPrintFromFrame) return;
  event.preventDefault();
  if (event.detail < 2) openPrintDialog(() => fetchPdf(link.href));
});
