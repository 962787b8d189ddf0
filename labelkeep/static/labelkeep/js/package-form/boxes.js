// Adds and removes the further boxes of a shipment. The form that fixes a package has none.
import { byId } from "../dom.js";
import { removeItemsOfBox } from "./customs.js";
import { appendRow, form, rebuildRows } from "./form.js";

const boxes = byId("boxes");
const addButton = byId("add-box");

// The first box is not in the list, so the numbers start at 2.
function renumber() {
  boxes.querySelectorAll(".piece").forEach((piece, index) => { piece.textContent = index + 2; });
  addButton.hidden = boxes.children.length + 1 >= Number(boxes.dataset.maxBoxes);
}

// The unit of the last box's weight: the first one typed with it, or else the one chosen beside it.
function lastUnit() {
  const [weight, unit] = [...form.querySelectorAll(".with-unit")].at(-1).children;
  return weight.value.toLowerCase().match(/(?<!\p{L})(kg|g|lb|oz)s?(?!\p{L})/u)?.[1] ?? unit.value;
}

if (boxes) {
  renumber();
  addButton.addEventListener("click", () => {
    const unit = lastUnit();
    appendRow(boxes, byId("box-pattern")).querySelector(".with-unit select").value = unit;
    renumber();
  });
  boxes.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-remove]")) return;
    const box = target.closest(".box");
    removeItemsOfBox(Number(box.querySelector(".piece").textContent));
    box.remove();
    renumber();
    addButton.focus();
  });
  form.addEventListener("restoring", ({ detail }) => {
    rebuildRows(boxes, byId("box-pattern"), "box", detail);
    renumber();
  });
}
