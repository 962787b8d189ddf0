// The banner that says the server is not answering.
import { byId } from "./dom.js";

export function setOffline(isOffline) {
  byId("offline").hidden = !isOffline;
}

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) setOffline(detail.xhr.status >= 500); // An aborted request has no status.
});
for (const name of ["htmx:sendError", "htmx:timeout"]) document.addEventListener(name, () => setOffline(true));
