// Keeps the list of rates in step with the provider and service fields, which hold the actual choice.
import { byId } from "../dom.js";
import { fields, fill, form } from "./form.js";

const rates = () => [...form.querySelectorAll("[name=rate]")];
const isOfChosenProvider = (rate) => !fields.provider || fields.provider.value === rate.dataset.provider;
const suitsAnyProvider = (service) => /^(cheapest|fastest|)$/i.test(service);
const isChosen = (rate) =>
  isOfChosenProvider(rate) && rate.value.toLowerCase() === fields.service.value.trim().toLowerCase();

function showChoice() {
  const service = fields.service.value.trim();
  for (const rate of rates()) rate.checked = isChosen(rate);
  const chosen = rates().find((rate) => rate.checked);
  if (chosen) fields.quote.value = chosen.dataset.quote;
  const warning = byId("unlisted");
  if (!warning) return;
  warning.hidden = chosen || suitsAnyProvider(service) || !rates().some(isOfChosenProvider);
  warning.lastElementChild.textContent = service;
}

byId("prices").addEventListener("htmx:afterSwap", showChoice);

// In the capture phase, so that panels.js reads the provider set here.
form.addEventListener("input", ({ target }) => {
  if (target.name === "rate") {
    if (!isOfChosenProvider(target)) fill({ provider: target.dataset.provider, provider_from_price: "True" });
    fill({ service: target.value });
  } else if (target.name === "provider") {
    fields.provider_from_price.value = "";
    // A named service stays only if the new provider has a price for it too.
    fill({ service: suitsAnyProvider(fields.service.value) || rates().some(isChosen) ? fields.service.value : "" });
  } else if (target.name === "service" && fields.own_service) {
    fields.own_service.value = "";
  } else if (target.name === "own_service") {
    fields.service.value = "";
  }
  if (["rate", "provider", "service"].includes(target.name)) showChoice();
}, true);
