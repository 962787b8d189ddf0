// Marks a submit button as busy. It stays enabled: a repeated post is harmless, and is needed when a reply is lost.
const DOWNLOAD_LOCK_MS = 3000;
const downloading = new WeakSet();

// A second click would abort the first download, whose rows already count as exported.
function blockRepeatedDownload(event) {
  const form = event.target;
  if (downloading.has(form)) return event.preventDefault();
  downloading.add(form);
  setTimeout(() => downloading.delete(form), DOWNLOAD_LOCK_MS);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post" || !button) return;
  if (button.dataset.print || "stays" in form.dataset) return; // printing/buttons.js sends these.
  if ("download" in form.dataset) return blockRepeatedDownload(event);
  button.setAttribute("aria-busy", "true");
  if (button.dataset.working) {
    button.dataset.idle ??= button.textContent;
    button.textContent = button.dataset.working;
  }
});

// Back restores a page as it was left, with its button still busy.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) {
    button.removeAttribute("aria-busy");
    if (button.dataset.idle) button.textContent = button.dataset.idle;
  }
});
