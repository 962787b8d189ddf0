// The package form, and the helpers that its modules share.
import { byId } from "../dom.js";
import { setOffline } from "../offline.js";

const TIMEOUT_MS = 15_000;

export const form = byId("package");
export const fields = form.elements;

export function fill(values) {
  for (const [name, value] of Object.entries(values)) {
    if (name === "service") chooseService(value);
    else if (fields.namedItem(name)) fields.namedItem(name).value = value;
  }
}

// A price may be for a service that was not listed when the page loaded.
function chooseService(name) {
  const listed = [...fields.service.options].find((option) => option.value === name && !option.matches(":disabled"));
  (listed ?? fields.service.appendChild(new Option(name, name))).selected = true;
  if (fields.own_service) fields.own_service.value = "";
}

// Setting a value from a script fires no event, so the listeners are told here.
export function notifyChanged(target) {
  for (const name of ["input", "change"]) target.dispatchEvent(new Event(name, { bubbles: true }));
}

export function focusAndSelect(field) {
  field.focus();
  field.select?.();
}

// Fills in the address, and shows the one note that says where it came from.
export function setAddress(address, noteId) {
  fill(address);
  for (const id of ["picked", "check-pasted", "forgotten"]) byId(id).hidden = id !== noteId;
  notifyChanged(fields.country);
}

function insertRow(list, template, number) {
  list.insertAdjacentHTML("beforeend", template.innerHTML.replaceAll("__n__", number));
  return list.lastElementChild;
}

// Adds a box or a customs line from its <template>, numbered after the last one.
export function appendRow(list, template) {
  const row = insertRow(list, template, Number(list.lastElementChild?.dataset.prefix.split("-")[1] ?? 1) + 1);
  row.querySelector("input").focus();
  return row;
}

// Gives the list exactly the rows that these field names belong to, such as box 3 for `box-3-weight`.
export function rebuildRows(list, template, prefix, names) {
  const numbers = names.map((name) => name.match(`^${prefix}-(\\d+)-`)?.[1]).filter(Boolean);
  list.replaceChildren();
  for (const number of new Set(numbers)) insertRow(list, template, number);
}

// A POST when there is data, otherwise a GET. Resolves to null when it fails.
export async function request(url, data) {
  const body = data && new URLSearchParams({ ...data, csrfmiddlewaretoken: fields.csrfmiddlewaretoken.value });
  const options = { method: data ? "POST" : "GET", body, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const reply = await fetch(url, options).catch(() => null);
  const isOk = reply?.ok && !reply.redirected;
  setOffline(!isOk);
  return isOk ? reply : null;
}
