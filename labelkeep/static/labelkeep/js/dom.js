// Small helpers that the other modules share.
export const byId = (id) => document.getElementById(id);

// Asks the page's polled parts to update now.
export function refreshLiveParts() {
  for (const part of document.querySelectorAll("#live, #last, #print-questions")) htmx.trigger(part, "refresh");
}
