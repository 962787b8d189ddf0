// Small helpers that the other modules share.
export const byId = (id) => document.getElementById(id);

// Asks the page's polled parts to update now.
export function refreshLiveParts() {
  // A poll that is under way would bring the old state, and replace the part before its refresh was sent.
  for (const part of document.querySelectorAll("#live[hx-trigger^=refresh], #last")) htmx.trigger(part, "htmx:abort");
  for (const part of document.querySelectorAll("#live, #last, #print-questions")) htmx.trigger(part, "refresh");
}
