// A barcode scanner types a code and presses Enter. This keeps those keys from pressing a button or sending a form.
export const SCANNER_GAP_MS = 50; // Nobody types this fast.
const SLOW_SCANNER_GAP_MS = 300; // Wireless scanners lag, so digits that are typed at no field get longer.
const SHORTEST_CODE = 3;
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=file])";

let code = "";
let lastKeyAt = -Infinity;
let choice; // The list that had the focus when the code began, and what was chosen in it.

// Password managers type as fast as scanners do, and a search changes nothing.
const takesScans = (field) =>
  field.type === "password" || field.closest("#scan, [data-scan]") || field.form?.getAttribute("method") !== "post";

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("keydown", (event) => {
  const { key = "", target, timeStamp } = event; // A browser's autofill sends no key.
  const endsCode = ["Enter", "Tab"].includes(key) && !event.shiftKey;
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || (key.length !== 1 && !endsCode)) return;
  const inField = target.matches(TEXT_FIELD);
  const hasStrayDigit = !inField && /\d/.test(code);
  if (timeStamp - lastKeyAt > (hasStrayDigit ? SLOW_SCANNER_GAP_MS : SCANNER_GAP_MS)) code = "";
  lastKeyAt = timeStamp;
  if (!code) choice = target.matches("select") ? { list: target, index: target.selectedIndex } : null;
  const isScan = code.length >= SHORTEST_CODE || (code !== "" && hasStrayDigit);

  if (!endsCode) {
    if (!inField && (key === " " ? code : isScan && !target.matches("select") && !document.forms.scan)) ignore(event);
    code += key;
  } else if (!isScan || (inField && (key === "Tab" || takesScans(target)))) {
    code = "";
  } else {
    ignore(event); // The code is kept, since some scanners send Enter twice.
    if (choice && choice.list.selectedIndex !== choice.index) {
      choice.list.selectedIndex = choice.index;
      choice.list.dispatchEvent(new Event("change", { bubbles: true }));
    }
    if (!inField) document.getElementById("scan-ignored")?.removeAttribute("hidden");
  }
}, true);
