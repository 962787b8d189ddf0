// Carries what a person chose, typed or unfolded over to the part of the page that replaces it.
const FIELDS = "input:not([type=hidden]), select, textarea";
const unfolded = new WeakSet(); // The <details> that a person opened or closed.

export const isTicked = (field) => ["checkbox", "radio"].includes(field.type);

export function valueOf(field) {
  if (field.type === "select-multiple") return [...field.selectedOptions].map((option) => option.value);
  return isTicked(field) ? field.checked : field.value;
}

export function setValue(field, value) {
  if (isTicked(field)) field.checked = value;
  else if (!field.options) field.value = value;
  else for (const option of field.options) option.selected = [value].flat().includes(option.value);
}

function isEdited(field) {
  if (isTicked(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const options = [...field.options];
  if (field.multiple) return options.some((option) => option.selected !== option.defaultSelected);
  return field.selectedIndex !== Math.max(options.findIndex((option) => option.defaultSelected), 0);
}

export const hasTypedText = () =>
  [...document.querySelectorAll(FIELDS)].some((field) => !isTicked(field) && !field.options && isEdited(field));

function keyOf(element) {
  if (element.id) return element.id;
  if (element.matches("details")) return element.querySelector("summary")?.textContent.trim();
  return [element.form?.getAttribute("action"), element.name, isTicked(element) && element.value].join(" ");
}

function copy(old, fresh) {
  if (old.matches("details")) {
    fresh.open = old.open;
    unfolded.add(fresh);
  } else if (old.type === "file") {
    fresh.files = old.files;
  } else {
    setValue(fresh, valueOf(old));
  }
}

// Call it before `part` is replaced, and what it returns afterwards.
export function keepEdits(part) {
  const parent = part.parentElement;
  const edited = [...part.querySelectorAll(FIELDS)].filter(isEdited);
  edited.push(...[...part.querySelectorAll("details")].filter((each) => unfolded.has(each)));
  const byKey = new Map(edited.map((element) => [keyOf(element), element]));
  const focused = part.contains(document.activeElement) && document.activeElement.closest(FIELDS);
  const [focusKey, start, end] = focused ? [keyOf(focused), focused.selectionStart, focused.selectionEnd] : [];
  return () => {
    for (const fresh of ((part.id && document.getElementById(part.id)) || parent).querySelectorAll(`${FIELDS}, details`)) {
      const key = keyOf(fresh);
      if (byKey.has(key)) copy(byKey.get(key), fresh);
      if (!focused || key !== focusKey) continue;
      fresh.focus({ preventScroll: true });
      if (Number.isInteger(start)) fresh.setSelectionRange(start, end);
    }
  };
}

document.addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) unfolded.add(summary.parentElement);
});
