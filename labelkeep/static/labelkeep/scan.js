// The scan field of bench/_scan_field.html. It is emptied at once and never replaced, so a quick next scan is not lost.
"use strict";

(() => {
  const form = document.getElementById("scan");
  if (!form) return;
  const field = form.elements.code;
  const [away, lostNotice, said] = ["away", "lost", "said"].map((name) => document.getElementById(`scan-${name}`));
  const lost = new Set();
  let queue = Promise.resolve();
  let audio;

  // Hertz and seconds. They differ in rhythm as well as pitch, for a noisy room.
  const SOUNDS = {
    good: ["sine", [880, 0.07], [1320, 0.12]],
    wait: ["triangle", [587, 0.16], [587, 0.16], [587, 0.16]],
    bad: ["sawtooth", [196, 0.25], [147, 0.5]],
  };

  function play(name) {
    if (!SOUNDS[name]) return;
    audio ??= new AudioContext();
    const [type, ...notes] = SOUNDS[name];
    const volume = new GainNode(audio, { gain: 0.25 });
    volume.connect(audio.destination);
    let at = audio.currentTime;
    for (const [frequency, seconds] of notes) {
      const note = new OscillatorNode(audio, { type, frequency });
      note.connect(volume);
      note.start(at);
      note.stop(at + seconds);
      at += seconds + 0.04;
    }
  }

  function show(page) {
    for (const fresh of page.querySelectorAll("[data-scanned][id]")) {
      const stale = document.getElementById(fresh.id);
      if (!stale) continue;
      stale.replaceWith(fresh);
      htmx.process(fresh);
    }
    const verdict = document.querySelector("[data-sound]");
    said.textContent = verdict?.innerText ?? "";
    play(verdict?.dataset.sound);
    field.focus({ preventScroll: true });
  }

  async function send(url, body) {
    const code = body.get("code");
    try {
      const reply = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(20000) });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      if (reply.redirected && !page.getElementById("scan")) location.reload(); // Signed out.
      if (!page.querySelector("[data-scanned]")) throw new Error(`HTTP ${reply.status}`);
      show(page);
      lost.delete(code);
      document.dispatchEvent(new Event("scanned"));
    } catch {
      if (code) lost.add(code);
      play("bad");
    }
    lostNotice.hidden = !lost.size;
    lostNotice.querySelector("strong").textContent = [...lost].join(", ");
  }

  // A form with data-scan, such as a button in a verdict, takes its turn among the scans.
  document.addEventListener("submit", (event) => {
    const sent = event.target;
    if (sent !== form && !("scan" in sent.dataset)) return;
    event.preventDefault();
    const body = new FormData(sent, event.submitter);
    if (sent === form) field.value = "";
    field.focus({ preventScroll: true });
    if (sent !== form || body.get("code").trim()) queue = queue.then(() => send(sent.getAttribute("action"), body));
  });

  // Some scanners end with Tab. And wherever the focus has strayed, a scan's first character brings it back.
  document.addEventListener("keydown", (event) => {
    if (event.target === field && event.key === "Tab" && !event.shiftKey && field.value) {
      event.preventDefault();
      form.requestSubmit();
    } else if (event.target === field && event.ctrlKey && ["]", "j"].includes(event.key)) {
      event.preventDefault(); // A barcode's separator or line feed, which the browser would take for a shortcut.
    } else if (/^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      if (!event.target.matches("textarea, input:not([type=checkbox], [type=radio])")) field.focus();
    }
  }, true);

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("a, button, input, select, textarea, label, summary") && getSelection().isCollapsed) field.focus({ preventScroll: true });
  });

  // A printer's trouble shows a moment after the scan, when the operator may have looked away.
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (!target.matches(".verdict.success .sent") || !target.querySelector(".notice")) return;
    target.closest(".verdict").classList.remove("success");
    play(target.querySelector(".error") ? "bad" : "wait");
  });

  setInterval(() => {
    if (document.activeElement.matches("body, iframe") && getSelection().isCollapsed) field.focus({ preventScroll: true });
    away.hidden = document.hasFocus();
  }, 250);
})();
