// Reloads the prices, address advice and customs panels. A reply replaces only its panel, so nothing typed is lost.
import { byId } from "../dom.js";
import { fields, fill, form, notifyChanged } from "./form.js";

const ADDRESS = ["country", "street1", "number", "street2", "district", "city", "state", "postal_code"];
const PARCEL = ["weight", "length", "width", "height", "weight_unit", "size_unit", "preset", "sender"];
const OPTIONS = ["signature", "insurance", "insurance_currency", "packaging", "ship_date", "duties_paid_by"];
const valuesOf = (names) => names.map((name) => fields.namedItem(name)?.value);
const customsValues = () => [...form.querySelectorAll("#lines input")].map((input) => input.value);

// Reloads a panel when the values that it depends on have changed and typing has paused.
function watch(panel, { eventName, debounceMs, dependsOn, loadAtStart = false }) {
  const reload = () => htmx.trigger(panel, "ask");
  let previous = JSON.stringify(dependsOn());
  let timer;
  form.addEventListener(eventName, () => {
    const current = JSON.stringify(dependsOn());
    if (current === previous) return;
    previous = current;
    panel.classList.add("stale");
    htmx.trigger(panel, "htmx:abort");
    clearTimeout(timer);
    timer = setTimeout(reload, debounceMs);
  });
  panel.addEventListener("htmx:afterSwap", () => panel.classList.remove("stale"));
  if (loadAtStart) addEventListener("pageshow", () => fields.street1.value && reload());
}

watch(byId("prices"), {
  eventName: "input",
  debounceMs: 500,
  dependsOn: () => [
    valuesOf([...ADDRESS, ...PARCEL, ...OPTIONS, "tax_id", "invoice_number"]),
    fields.residential?.value || Boolean(fields.company.value.trim()), // A home costs more.
    fields.is_return.checked,
    customsValues(),
  ],
  loadAtStart: true,
});
watch(byId("advice"), {
  eventName: "change",
  debounceMs: 300,
  dependsOn: () => valuesOf([...ADDRESS, "provider"]),
  loadAtStart: true,
});
watch(byId("customs-need"), {
  eventName: "input",
  debounceMs: 150,
  dependsOn: () => valuesOf(["country", "state", "postal_code", "provider", "sender", "invoice_number"]),
});

byId("advice").addEventListener("htmx:afterSwap", () => form.dispatchEvent(new Event("input")));

// The button that accepts a Latin spelling or a new wrap.
byId("rewrites")?.addEventListener("click", ({ target }) => {
  if (!target.dataset.changes) return;
  const changes = JSON.parse(target.dataset.changes);
  fill(changes);
  for (const field of Object.keys(changes).map((name) => fields.namedItem(name))) {
    field.removeAttribute("aria-invalid");
    field.closest(".field").querySelector(".errorlist")?.remove();
  }
  byId("rewrites").remove();
  notifyChanged(form);
  fields.weight.focus();
});

// The button that accepts a suggested correction.
byId("advice").addEventListener("click", ({ target }) => {
  if (!target.dataset.changes) return;
  fill(JSON.parse(target.dataset.changes));
  notifyChanged(form);
  fields.weight.focus();
});
