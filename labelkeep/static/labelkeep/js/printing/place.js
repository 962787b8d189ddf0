// The place on a sheet at which printing starts. It belongs to the bench, so every list of places shows the same.
const LISTS = "select[data-place-url]";

document.addEventListener("change", ({ target }) => {
  if (!target.matches(LISTS)) return;
  for (const list of document.querySelectorAll(LISTS)) list.value = target.value;
  const body = new FormData();
  body.set("start", target.value);
  body.set("csrfmiddlewaretoken", target.form.elements.csrfmiddlewaretoken.value);
  navigator.sendBeacon(target.dataset.placeUrl, body);
});

// A print uses the choice up. It then no longer counts as an edit, so the next refresh brings the next free place.
document.addEventListener("submit", ({ target: form }) => {
  if (!form.elements.start) return;
  for (const option of document.querySelectorAll(`${LISTS} option`)) option.defaultSelected = option.selected;
});
