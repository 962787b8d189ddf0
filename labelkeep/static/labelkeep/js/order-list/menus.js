// The list's drop-down menus, which are <details> elements.
export const openMenu = () => document.querySelector(".menu[open]");

document.addEventListener("click", ({ target }) => {
  if (openMenu() && !openMenu().contains(target)) openMenu().open = false;
});

document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".menu[open]")) target.querySelector("input, select")?.focus();
}, true);

// The list's form has no default button, so Enter in a menu's field presses that menu's own.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("#orders .menu input")) return;
  event.preventDefault();
  event.target.closest(".menu").querySelector("button").click();
});

// The list of services arrives with the first prices, and must not replace a menu that is in use.
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  if (event.target.querySelector(".menu[open]")) event.preventDefault();
});
