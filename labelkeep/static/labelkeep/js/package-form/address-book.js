// Suggests past recipients in a combobox on the name field. Nothing is filled in until one is chosen.
import { byId } from "../dom.js";
import { fields, focusAndSelect, request, setAddress } from "./form.js";
import { fillLastParcel } from "./parcel.js";

const DEBOUNCE_MS = 60;
const nameField = fields.name;
const list = byId("suggestions");
const activeOption = () => list.querySelector("[aria-selected=true]");
let latestRequest = 0; // Replies to earlier requests are ignored.
let timer;

function showOptions(html) {
  latestRequest += 1;
  clearTimeout(timer);
  list.innerHTML = html;
  list.hidden = !list.children.length;
  nameField.ariaExpanded = String(!list.hidden);
  nameField.removeAttribute("aria-activedescendant");
}

const closeList = () => showOptions("");

function activate(option) {
  if (!option) return;
  for (const each of list.children) each.ariaSelected = String(each === option);
  nameField.setAttribute("aria-activedescendant", option.id);
}

async function suggest() {
  clearTimeout(timer);
  const thisRequest = ++latestRequest;
  const query = new URLSearchParams(["name", "weight_unit", "size_unit"].map((name) => [name, fields[name].value]));
  const html = await (await request(`${list.dataset.url}?${query}`))?.text();
  if (thisRequest !== latestRequest) return;
  const activeId = activeOption()?.id;
  showOptions(html ?? "");
  activate(activeId && byId(activeId));
}

function pick({ dataset }) {
  closeList();
  fillLastParcel(JSON.parse(dataset.parcel));
  setAddress(JSON.parse(dataset.address), "picked");
  byId("forget").dataset.forget = dataset.forget;
  focusAndSelect(fields.weight);
}

async function forget({ dataset }) {
  if (!await request(dataset.forget, {})) return;
  byId("picked").hidden = true;
  byId("forgotten").hidden = false;
  closeList();
  nameField.focus();
}

async function onKeyDown(event) {
  const { key, shiftKey } = event;
  if (key === "Escape") {
    closeList();
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    event.preventDefault();
    if (list.hidden) await suggest();
    if (key === "ArrowDown") activate(activeOption()?.nextElementSibling ?? list.firstElementChild);
    else activate(activeOption()?.previousElementSibling ?? list.lastElementChild);
  } else if (activeOption() && (key === "Enter" || (key === "Tab" && !shiftKey))) {
    event.preventDefault();
    pick(activeOption());
  } else if (activeOption() && key === "Delete" && shiftKey) {
    event.preventDefault();
    forget(activeOption());
  }
}

nameField.closest(".row").append(list);
Object.assign(nameField, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
nameField.setAttribute("aria-controls", list.id);

nameField.addEventListener("input", () => {
  clearTimeout(timer);
  if (activeOption()) activeOption().ariaSelected = "false";
  nameField.removeAttribute("aria-activedescendant");
  timer = setTimeout(suggest, DEBOUNCE_MS);
});
nameField.addEventListener("blur", closeList);
nameField.addEventListener("keydown", onKeyDown);
list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus in the name field.
list.addEventListener("click", ({ target }) => target.closest("li") && pick(target.closest("li")));
byId("forget").addEventListener("click", ({ target }) => forget(target));

// The operator may have typed before this module loaded.
if (nameField.value !== nameField.defaultValue && document.activeElement === nameField) suggest();
