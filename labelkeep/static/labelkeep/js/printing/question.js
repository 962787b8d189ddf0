// Shows what follows from an answer to "Did the label print?".
import { refreshLiveParts } from "../dom.js";

document.addEventListener("htmx:afterSwap", ({ target, detail: { requestConfig } }) => {
  if (target.id !== "print-questions" || requestConfig.verb !== "post") return;
  // The page of a print or a scan would otherwise still offer a PDF that is no longer on record.
  const offersPdf = document.querySelector("#run-pdf, #scanned-pdf");
  if (offersPdf && requestConfig.formData.get("printed") === "no") location.reload();
  else refreshLiveParts();
});
