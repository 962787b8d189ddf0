// Keeps a scanner's keystrokes going to the scan field.
import { byId } from "../dom.js";
import { field, focusField, form } from "./field.js";

document.addEventListener("keydown", (event) => {
  if (event.target === field && event.key === "Tab" && !event.shiftKey && field.value) {
    event.preventDefault(); // Some scanners end a code with Tab.
    form.requestSubmit();
  } else if (event.target === field && event.ctrlKey && ["]", "j"].includes(event.key)) {
    event.preventDefault(); // A barcode's separator or line feed, which the browser would take for a shortcut.
  } else if (/^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    if (!event.target.matches("textarea, input:not([type=checkbox], [type=radio])")) field.focus();
  }
}, true);

document.addEventListener("click", ({ target }) => {
  if (!target.closest("a, button, input, select, textarea, label, summary") && getSelection().isCollapsed) focusField();
});

setInterval(() => {
  if (document.activeElement.matches("body, iframe") && getSelection().isCollapsed) focusField();
  byId("scan-away").hidden = document.hasFocus();
}, 250);
