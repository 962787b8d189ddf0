// Prints each scan's PDF. It is remembered until its dialog has come and gone, so a print that fails, is dropped by the
// browser or is cut off by leaving the page is named to the operator.
import { byId } from "../dom.js";
import { canPrintFromFrame, fetchPdf, lastDialogClosed, openPrintDialog } from "./dialog.js";

const KEY = "unconfirmed-prints";
const inProgress = new Set();
const unconfirmed = () => new Map(JSON.parse(sessionStorage.getItem(KEY))); // Each PDF's name, by its URL.

function update(change) {
  const prints = unconfirmed();
  change?.(prints);
  sessionStorage.setItem(KEY, JSON.stringify([...prints]));
  const buttons = [...prints].filter(([url]) => !inProgress.has(url)).map(([url, name]) =>
    Object.assign(document.createElement("button"), { textContent: name, onclick: () => print(url, name) }));
  byId("unconfirmed-prints").hidden = !buttons.length;
  byId("unconfirmed-names").replaceChildren(...buttons);
}

async function print(url, name) {
  inProgress.add(url);
  update((prints) => prints.set(url, name));
  const hadPdf = await openPrintDialog(() => fetchPdf(url));
  const hadDialog = hadPdf && await lastDialogClosed();
  inProgress.delete(url);
  update((prints) => hadDialog && prints.delete(url));
}

document.addEventListener("scanned", () => {
  const link = byId("scanned-pdf");
  if (link && canPrintFromFrame) print(link.href, link.dataset.name);
});

if (byId("unconfirmed-prints")) {
  update();
  byId("confirm-prints").addEventListener("click", () => update((prints) => {
    for (const url of prints.keys()) if (!inProgress.has(url)) prints.delete(url);
  }));
}
