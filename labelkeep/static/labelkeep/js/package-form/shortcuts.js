// The form's shortcuts use Alt, since plain letters are text here.
// They match the physical key, because Alt changes the letter on a Mac.
import { byId } from "../dom.js";

function controlFor({ key, code, shiftKey, altKey, target }) {
  if (key === "Enter" && shiftKey && target.matches("#package :is(input, select)")) return byId("and-next");
  return altKey ? document.querySelector(`[data-alt="${code}"]:not([hidden])`) : null;
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.repeat || event.ctrlKey || event.metaKey) return;
  const control = controlFor(event);
  if (!control) return;
  event.preventDefault();
  control.click();
});
