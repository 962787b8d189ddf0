// Counts down each <time data-seconds>. It starts from the server's seconds, so the browser's clock may be wrong.
const relativeTime = new Intl.RelativeTimeFormat(document.documentElement.lang, { numeric: "auto" });

function update() {
  for (const time of document.querySelectorAll("time[data-seconds]")) {
    time.dueAt ??= performance.now() + time.dataset.seconds * 1000;
    const seconds = Math.max(0, Math.ceil((time.dueAt - performance.now()) / 1000));
    time.textContent =
      seconds < 120 ? relativeTime.format(seconds, "second") : relativeTime.format(Math.round(seconds / 60), "minute");
  }
}

update();
setInterval(update, 500);
document.addEventListener("htmx:afterSwap", update);
