// Splits a pasted address into the fields. The pasted text stays in view, so that they can be checked against it.
import { byId } from "../dom.js";
import { fields, focusAndSelect, request, setAddress } from "./form.js";

const textarea = byId("whole-address");
let latestRequest = 0; // Replies to earlier requests are ignored.

function showTextarea(isShown) {
  byId("pasting").hidden = !isShown;
  byId("paste").ariaExpanded = String(isShown);
}

function showProblems({ problems, unplaced }) {
  const toItem = (textContent) => Object.assign(document.createElement("li"), { textContent });
  const items = Object.values(problems).map(toItem);
  byId("paste-problems").replaceChildren(...items);
  byId("unplaced").hidden = !unplaced.length;
  byId("unplaced").lastElementChild.textContent = unplaced.join(" · ");
  byId("check-pasted").classList.toggle("warning", items.length + unplaced.length > 0);
}

async function parseAddress({ moveFocus }) {
  const thisRequest = ++latestRequest;
  if (!textarea.value.trim()) return;
  const reply = await request(textarea.dataset.url, { whole_address: textarea.value, country: fields.country.value });
  const parsed = await reply?.json();
  if (!parsed || thisRequest !== latestRequest) return;
  showProblems(parsed);
  const stillHasFocus = [textarea, fields.name].includes(document.activeElement);
  setAddress(parsed.address, "check-pasted");
  const firstInvalid = [...fields].find((field) => field.name in parsed.problems && field.checkVisibility());
  if (moveFocus && stillHasFocus) focusAndSelect(firstInvalid ?? fields.weight);
}

const looksLikeAddress = (text) => text.includes("\n") || (/\d{3}/.test(text) && text.split(/\s+/).length > 4);

byId("paste").hidden = false;
byId("paste").addEventListener("click", () => {
  showTextarea(byId("pasting").hidden);
  focusAndSelect(byId("pasting").hidden ? fields.name : textarea);
});
textarea.addEventListener("input", ({ inputType }) => parseAddress({ moveFocus: inputType === "insertFromPaste" }));
fields.name.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").trim();
  if (!looksLikeAddress(text)) return;
  event.preventDefault();
  textarea.value = text;
  textarea.rows = Math.min(8, text.split("\n").length + 1);
  showTextarea(true);
  parseAddress({ moveFocus: true });
});
