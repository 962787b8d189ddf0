// Size limits on the order upload form.
import { byId } from "./dom.js";

const MAX_PASTED_CHARACTERS = 500_000;

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.maxBytes) return;
  const isTooLarge = target.files[0]?.size > target.dataset.maxBytes;
  byId("too-large").hidden = !isTooLarge;
  if (isTooLarge) target.value = "";
});

// The server accepts larger files than form fields, so a very long paste is sent as a file.
document.addEventListener("formdata", ({ formData }) => {
  const pasted = formData.get("pasted");
  if (!pasted || pasted.length < MAX_PASTED_CHARACTERS) return;
  formData.delete("pasted");
  if (!formData.get("file").name) formData.set("file", new File(["\ufeff", pasted], "pasted.tsv"));
});
