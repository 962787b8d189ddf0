// An order's form works without this. It keeps the focus in the panel, and marks the form while it has unsaved input.
import { byId } from "./dom.js";

document.addEventListener("input", ({ target }) => target.closest("#order")?.setAttribute("data-unsaved", ""));

// Enter would otherwise press Save, which does not hold the order.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.id !== "order-hold-note") return;
  event.preventDefault();
  byId("order-hold-with-note").click();
});

// The button that was pressed may be gone from the reply.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "order" && document.activeElement === document.body) byId("order-outcome")?.focus();
});

// Buying leaves the page, so htmx is kept from sending it to the panel. With unsaved input, Buy only saves.
document.addEventListener("submit", (event) => {
  if (event.submitter?.id === "order-buy" && !("unsaved" in event.target.dataset)) event.stopPropagation();
}, { capture: true });
