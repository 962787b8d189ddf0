// Adds and removes the further boxes of a shipment. The form that fixes a package has none.
import { byId } from "../dom.js";
import { appendRow } from "./form.js";

const boxes = byId("boxes");
const addButton = byId("add-box");

// The first box is not in the list, so the numbers start at 2.
function renumber() {
  boxes.querySelectorAll(".piece").forEach((piece, index) => { piece.textContent = index + 2; });
  addButton.hidden = boxes.children.length + 1 >= Number(boxes.dataset.maxBoxes);
}

if (boxes) {
  renumber();
  addButton.addEventListener("click", () => {
    appendRow(boxes, byId("box-pattern"));
    renumber();
  });
  boxes.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-remove]")) return;
    target.closest(".box").remove();
    renumber();
    addButton.focus();
  });
}
