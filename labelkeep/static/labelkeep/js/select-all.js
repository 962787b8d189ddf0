// The checkbox in a table's header that selects every package.
document.addEventListener("change", ({ target }) => {
  if (target.id !== "tick-all") return;
  for (const box of target.form.querySelectorAll("[name=package]")) box.checked = target.checked;
});
