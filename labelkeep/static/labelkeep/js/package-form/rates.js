// Keeps the list of rates in step with the provider and service fields, which hold the actual choice.
import { byId } from "../dom.js";
import { fields, form } from "./form.js";

const rates = () => [...form.querySelectorAll("[name=rate]")];
const isOfChosenProvider = (rate) => !fields.provider || fields.provider.value === rate.dataset.provider;
let pickedService;

function showChoice() {
  const service = fields.service.value.trim();
  for (const rate of rates()) {
    rate.checked = isOfChosenProvider(rate) && rate.value.toLowerCase() === service.toLowerCase();
  }
  const chosen = rates().find((rate) => rate.checked);
  if (chosen) fields.quote.value = chosen.dataset.quote;
  const warning = byId("unlisted");
  if (!warning) return;
  warning.hidden = chosen || !service || /^(cheapest|fastest)$/i.test(service) || !rates().some(isOfChosenProvider);
  warning.lastElementChild.textContent = service;
}

byId("prices").addEventListener("htmx:afterSwap", showChoice);

// In the capture phase, so that panels.js reads the provider set here.
form.addEventListener("input", ({ target }) => {
  if (target.name === "rate") {
    if (fields.provider) fields.provider.value = target.dataset.provider;
    fields.service.value = pickedService = target.value;
  } else if (target.name === "provider" && fields.service.value === pickedService) {
    fields.service.value = ""; // The service belonged to the previous provider.
  }
  if (["rate", "provider", "service"].includes(target.name)) showChoice();
}, true);
