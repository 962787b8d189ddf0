// An edited order preview shows Update in place of Buy, and asks before the page is left with unsaved edits.
import { byId } from "./dom.js";

const preview = byId("preview");
const confirmLeaving = (event) => event.preventDefault();

preview?.addEventListener("input", () => {
  preview.classList.add("changed");
  byId("update").classList.add("primary");
  addEventListener("beforeunload", confirmLeaving);
});
preview?.addEventListener("submit", () => removeEventListener("beforeunload", confirmLeaving));
