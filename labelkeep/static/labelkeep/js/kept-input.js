// Brings back what was typed into a form that the server turned away because the sign-in had ended.
// It stays in this tab, is filled in only for the person who typed it, and is never sent from here.
import { byId } from "./dom.js";
import { isTicked, setValue, valueOf } from "./edits.js";

const KEY = "kept-input";
const NEVER_KEPT = ["password", "file", "submit", "button", "reset"];
const notice = byId("kept-input"); // Only a signed-in page has it.
const person = notice?.dataset.person;
const page = location.pathname + location.search;

const keyOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);
const idOf = (form) => form.getAttribute("id") ?? form.getAttribute("action") ?? "";
const postForms = (id) => [...document.querySelectorAll("form[method=post]")].filter((form) => idOf(form) === id);

// A hidden field describes the page as it is now, so it keeps its new value unless it asks for the old one.
function isKept(field) {
  if (!field.name || !field.matches("input, select, textarea") || NEVER_KEPT.includes(field.type)) return false;
  return field.type !== "hidden" || "restored" in field.dataset;
}

function keep({ target: form, defaultPrevented }) {
  if (!person || defaultPrevented || !postForms(idOf(form)).includes(form)) return;
  const values = [...form.elements].filter(isKept).map((field) => [keyOf(field), valueOf(field)]);
  const id = idOf(form);
  sessionStorage.removeItem(KEY); // Older input must not outlive a form that is too large to keep.
  sessionStorage.setItem(KEY, JSON.stringify({ person, page, id, index: postForms(id).indexOf(form), values }));
}

function restore(form, values) {
  // A form that has rows of its own making adds them now.
  form.dispatchEvent(new CustomEvent("restoring", { detail: [...values.keys()] }));
  const fields = [...form.elements].filter((field) => isKept(field) && values.has(keyOf(field)));
  // Hidden fields come last, since the listeners of the others may change them.
  for (const field of fields.toSorted((a, b) => (a.type === "hidden") - (b.type === "hidden"))) {
    const value = values.get(keyOf(field));
    if (String(valueOf(field)) === String(value)) continue;
    setValue(field, value);
    field.closest("details")?.setAttribute("open", "");
    for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
  }
}

function onPageLoad() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (!kept) return;
  if (document.querySelector("[data-unsent]")) {
    sessionStorage.setItem(KEY, JSON.stringify({ ...kept, isUnsent: true }));
  } else if (!kept.isUnsent || (person && person !== kept.person)) {
    sessionStorage.removeItem(KEY);
  } else if (person && page === kept.page) {
    sessionStorage.removeItem(KEY);
    const form = postForms(kept.id)[kept.index];
    if (form) restore(form, new Map(kept.values));
    notice.hidden = false;
  }
}

addEventListener("submit", keep); // On the window, so that it sees whether a script has taken the form over.
document.addEventListener("DOMContentLoaded", onPageLoad); // By then the page's other modules are listening.
