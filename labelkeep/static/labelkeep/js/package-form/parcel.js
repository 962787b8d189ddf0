// The weight and size fields. A box has a preset or typed sizes, never both.
import { byId } from "../dom.js";
import { fields, fill, form } from "./form.js";

const SIZE_NAMES = ["length", "width", "height"];
const sizeFields = SIZE_NAMES.map((name) => fields.namedItem(name));
let isEdited = Boolean(fields.weight.value);

// Copies a recipient's last parcel, unless the operator has already entered one.
export function fillLastParcel(parcel) {
  if (isEdited) return;
  fill(parcel);
  byId("size").open ||= Boolean(fields.namedItem("length").value);
  byId("last-parcel")?.removeAttribute("hidden");
}

// A unit typed with the weight overrides the unit list, which is then struck through.
function markTypedUnit() {
  for (const weight of form.querySelectorAll(".with-unit input")) {
    weight.parentElement.classList.toggle("own-unit", /\p{L}/u.test(weight.value));
  }
}

// In the capture phase, so that panels.js reads the values set here.
form.addEventListener("input", ({ target }) => {
  if (target.name === "preset") for (const field of sizeFields) field.value = "";
  if (sizeFields.includes(target)) fill({ preset: "" });
  if (["weight", "preset", ...SIZE_NAMES].includes(target.name)) {
    isEdited = true;
    byId("last-parcel")?.setAttribute("hidden", "");
  }
  markTypedUnit();
}, true);
markTypedUnit();
