// The page works without this script, which keeps it live and keeps the focus on a flipped switch.
const status = document.getElementById("status");
let latestRequest = 0;

function showStatus(text, health) {
  if (status.textContent !== text) status.textContent = text;
  status.className = health;
}

function show(page) {
  const fresh = (id) => page.getElementById(id);
  showStatus(fresh("status").textContent, fresh("status").className);
  for (const button of document.querySelectorAll("[role=switch]")) {
    button.value = fresh(button.id).value;
    button.setAttribute("aria-checked", fresh(button.id).getAttribute("aria-checked"));
  }
  const ledger = document.getElementById("ledger");
  if (ledger.innerHTML !== fresh("ledger").innerHTML) ledger.replaceWith(fresh("ledger"));
}

async function load(path, options) {
  const request = ++latestRequest;
  try {
    const text = await (await fetch(path, options)).text();
    if (request === latestRequest) show(new DOMParser().parseFromString(text, "text/html"));
  } catch {
    showStatus("Not running", "sick");
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  load(event.target.action, { method: "POST", body: new URLSearchParams({ [name]: value }) });
});

async function poll() {
  if (!document.hidden) await load("/");
  setTimeout(poll, 1000);
}
poll();
