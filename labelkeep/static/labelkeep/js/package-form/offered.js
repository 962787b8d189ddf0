// Shows only the options and services of the chosen provider. One that is set stays, so that it is never dropped unseen.
import { byId } from "../dom.js";
import { fields, form } from "./form.js";

function showOffered() {
  const provider = fields.provider?.value ?? form.dataset.provider;
  for (const part of form.querySelectorAll("[data-providers]")) {
    const isSet = part.querySelector("input, select").value;
    part.hidden = !isSet && !part.dataset.providers.split(" ").includes(provider);
  }
  const name = fields.provider?.selectedOptions[0]?.textContent;
  for (const group of fields.service.querySelectorAll("optgroup")) {
    group.hidden = group.disabled = Boolean(name) && group.label !== name && !group.querySelector(":checked");
  }
  if (byId("options")) byId("options").hidden = !byId("options").querySelector("[data-providers]:not([hidden])");
}

form.addEventListener("change", showOffered);
addEventListener("pageshow", showOffered);
showOffered();
