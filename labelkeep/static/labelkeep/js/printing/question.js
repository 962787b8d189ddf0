// Shows what follows from an answer to "Did the label print?".
import { byId, refreshLiveParts } from "../dom.js";

document.addEventListener("htmx:afterSwap", ({ target, detail: { requestConfig } }) => {
  if (target.id !== "print-questions" || requestConfig.verb !== "post") return;
  // A print's own page would otherwise still offer a PDF that is no longer on record.
  if (byId("run-pdf") && requestConfig.formData.get("printed") === "no") location.reload();
  else refreshLiveParts();
});
