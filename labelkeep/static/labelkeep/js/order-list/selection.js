// The selected orders. Each filter's selection is kept in this tab, through paging, sorting, changes and reloads.
import { byId } from "../dom.js";

const form = byId("orders");
const boxes = () => [...form.querySelectorAll("tbody [name=order]")];
const query = [...new URLSearchParams(location.search)];
const filters = query.filter(([name, value]) => value && !["page", "sort", "status"].includes(name));
const KEY = `selected-orders ${location.pathname} ${form?.dataset.tab} ${filters.sort()}`;
const kept = JSON.parse(sessionStorage.getItem(KEY));
const selected = new Set(kept?.ids);
let isEverything = kept?.isEverything ?? false;
let lastClicked;

function show() {
  const onPage = new Set(boxes().map((box) => box.value));
  for (const box of boxes()) box.checked = isEverything || selected.has(box.value);
  const ticked = boxes().filter((box) => box.checked).length;
  byId("select-page").checked = ticked === onPage.size;
  byId("select-page").indeterminate = ticked > 0 && ticked < onPage.size;
  byId("select-everything").checked = isEverything;
  const elsewhere = byId("selected-elsewhere");
  elsewhere.value = [...selected].filter((id) => !onPage.has(id)).join(",");
  elsewhere.classList.toggle("holds-some", elsewhere.value !== "");
  byId("selected-count").textContent = isEverything ? byId("select-everything").dataset.count : selected.size;
}

function changed() {
  sessionStorage.setItem(KEY, JSON.stringify({ ids: [...selected], isEverything }));
  show();
  recount();
}

// The old count and total go at once, so that they never stand beside another selection.
export function recount() {
  const label = byId("buy-selected-label");
  if (label) label.textContent = label.dataset.uncounted;
  byId("order-total")?.classList.add("is-outdated");
  form.dispatchEvent(new Event("selection-changed"));
}

function select(some, isSelected) {
  if (isEverything) for (const box of boxes()) selected.add(box.value);
  isEverything = false;
  for (const box of some) selected[isSelected ? "add" : "delete"](box.value);
  changed();
}

function clearSelection() {
  selected.clear();
  isEverything = false;
  changed();
}

function onClick({ target, shiftKey }) {
  if (target.id === "clear-selection" || (isEverything && ["select-page", "select-everything"].includes(target.id))) {
    clearSelection();
  } else if (target.id === "select-everything") {
    isEverything = true;
    changed();
  } else if (target.id === "select-page") {
    select(boxes(), target.checked);
  } else if (target.name === "order") {
    const place = boxes().indexOf(target);
    const from = shiftKey ? (lastClicked ?? place) : place;
    lastClicked = place;
    select(boxes().slice(Math.min(from, place), Math.max(from, place) + 1), target.checked);
  }
}

if (form) {
  form.addEventListener("click", onClick);
  // After a change of weight or box, the same orders are likely to get another.
  form.addEventListener("submit", ({ submitter }) => {
    if (!("keepsSelection" in submitter.dataset)) sessionStorage.removeItem(KEY);
  });
  form.addEventListener("htmx:afterSwap", ({ target }) => target.matches("tr") && show());
  for (const box of boxes()) if (box.checked) selected.add(box.value); // Ticked before this script ran.
  byId("clear-selection").hidden = false;
  show();
  if (isEverything || selected.size) addEventListener("load", recount);
}
