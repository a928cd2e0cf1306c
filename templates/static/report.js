// The report form on a poor connection: a draft, a copy to open offline, and the truth about
// whether it was sent. Only a press of Send ever sends. The form works without any of this.
(() => {
  const form = document.getElementById("report");
  const fields = form.elements;
  form.prepend(form.querySelector("template").content);
  const unsent = document.getElementById("unsent");
  const draftNote = document.getElementById("draft");
  const SLOW_MS = 6000;
  const GIVE_UP_MS = 60000;
  const HOUR_MS = 3600000;

  // The draft. It keeps the nonce, so that a report whose answer was lost is not made twice.

  const KEY = `draft ${form.action}`;
  let isSent = false;

  function store(draft) {
    try {
      if (draft) localStorage.setItem(KEY, JSON.stringify(draft));
      else localStorage.removeItem(KEY);
    } catch {
      // A browser may refuse storage. The words are still on the page.
    }
  }

  function stored() {
    try {
      const draft = JSON.parse(localStorage.getItem(KEY));
      return Date.now() - draft.at < form.dataset.draftHours * HOUR_MS ? draft : store(null);
    } catch {
      return null;
    }
  }

  function saveDraft() {
    const typed = [...new FormData(form)].filter(([, value]) => typeof value === "string");
    const hasWords = fields.description.value.trim() || fields.location.value.trim();
    store(hasWords && !isSent ? { at: Date.now(), typed: Object.fromEntries(typed) } : null);
  }

  function restoreDraft() {
    const draft = stored();
    // A form that came back with its errors has all that the draft has.
    if (!draft || fields.description.value || "isRefused" in form.dataset) return;
    // Where the phone was then may be far from the spill that they type now.
    const { pin, ...typed } = draft.typed;
    const isAtAnotherPoster = fields.poster.value && fields.poster.value !== typed.poster;
    if (isAtAnotherPoster) {
      for (const name of ["poster", "location", "facility_name", "facility_type"]) delete typed[name];
    }
    if (pin && Date.now() - draft.at < HOUR_MS / 4) typed.pin = pin;
    for (const [name, value] of Object.entries(typed)) {
      if (fields[name]?.type === "checkbox") fields[name].checked = true;
      else if (fields[name]) fields[name].value = value;
    }
    const more = form.querySelector("details");
    more.open ||= [...more.querySelectorAll("[name]")].some(({ name }) => typed[name]);
    const when = { weekday: "long", hour: "numeric", minute: "2-digit" };
    draftNote.querySelector("time").textContent = new Date(draft.at).toLocaleString(
      document.documentElement.lang,
      when,
    );
    draftNote.hidden = false;
  }

  function giveNonce() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    fields.nonce.value = Array.from(bytes, (each) => each.toString(16).padStart(2, "0")).join("");
  }

  // Saying that it has not been sent.

  function offerSameWords() {
    const link = unsent.querySelector("[data-number]");
    if (!link) return;
    const point = fields.pin.value.split(",").slice(0, 2).join(", ");
    const said = [fields.description, fields.amount, fields.location].map(({ value }) => value.trim());
    const words = [...said, point].filter(Boolean).join(", ");
    const text = `${link.dataset.keyword} ${words}`.trim();
    // "?&" is the one form that both iOS and Android read.
    link.href = `sms:${link.dataset.number}?&body=${encodeURIComponent(text)}`;
  }

  function say(why, { loudly = false } = {}) {
    for (const line of unsent.querySelectorAll("[data-why]")) line.hidden = line.dataset.why !== why;
    unsent.hidden = !why;
    offerSameWords();
    if (loudly) {
      unsent.focus({ preventScroll: true });
      unsent.scrollIntoView({ behavior: "instant" });
    }
  }

  // Sending.

  function post(data) {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), data.has("photos") ? 3 * GIVE_UP_MS : GIVE_UP_MS);
    const headers = { "X-No-Redirect": "yes" };
    // A language that was chosen with no connection is not yet known to the server.
    const address = new URL(form.action);
    const chosen = new URLSearchParams(location.search).get("lang");
    if (chosen) address.searchParams.set("lang", chosen);
    return fetch(address, { method: "POST", body: data, headers, signal: stop.signal });
  }

  function busy(what) {
    for (const button of form.querySelectorAll("[data-sending]")) {
      button.dataset.ready ??= button.textContent;
      button.textContent = button.dataset[what || "ready"];
    }
    form.ariaBusy = Boolean(what);
  }

  // Another tab with the same words must not go on saying that nobody has been told.
  const tabs = window.BroadcastChannel && new BroadcastChannel(KEY);
  const sameness = () => ["nonce", "description", "location"].map((name) => fields[name].value).join("\n");
  tabs?.addEventListener("message", ({ data }) => {
    if (data.sent === sameness() && form.ariaBusy !== "true") window.location.assign(data.receipt);
  });

  // The words go alone first, so that no photo holds up the alert.
  async function send() {
    const whole = new FormData(form);
    const words = new FormData(form);
    words.delete("photos");
    const hasPhotos = fields.photos.files.length > 0;
    const isPhotoAlone = hasPhotos && !fields.description.value.trim();
    const slow = setTimeout(() => say("slow", { loudly: true }), SLOW_MS);
    const answer = await post(isPhotoAlone ? whole : words).finally(() => clearTimeout(slow));
    // The server's own page says what to put right.
    if (answer.status >= 400 && answer.status < 500) return HTMLFormElement.prototype.submit.call(form);
    // A harbor's Wi-Fi answers 200 with its own page, and a proxy 504 for a report that was saved.
    if (answer.status !== 201) return say(answer.status === 503 ? "fault" : "cut", { loudly: true });
    let receipt = answer.headers.get("Location");
    isSent = true;
    store(null);
    tabs?.postMessage({ sent: sameness(), receipt });
    say("");
    draftNote.hidden = true;
    if (hasPhotos && !isPhotoAlone) {
      busy("photos");
      const second = await post(whole).catch(() => null);
      receipt = second?.headers.get("Location") ?? `${receipt.split("?")[0]}?done=photos_lost`;
    }
    window.location.assign(receipt);
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    saveDraft();
    busy("sending");
    const wasOnline = navigator.onLine;
    await send().catch(() => say(wasOnline ? "cut" : "offline", { loudly: true }));
    busy("");
  });
  form.addEventListener("input", () => {
    isSent = false;
    saveDraft();
    offerSameWords();
  });
  draftNote.querySelector("button").addEventListener("click", () => {
    store(null);
    form.reset();
    fields.poster.value = fields.poster.dataset.scanned;
    giveNonce();
    draftNote.hidden = true;
    fields.description.focus();
  });
  addEventListener("offline", () => isSent || say("offline"));
  addEventListener("online", () => unsent.hidden || say("back"));

  fields.poster.dataset.scanned = fields.poster.value;
  // The offline copy has no nonce, since it is opened many times.
  const isCopy = !fields.nonce.value;
  if (isCopy) giveNonce();
  restoreDraft();
  if (isCopy || !navigator.onLine) say("offline");

  // The offline copy: report-worker.js serves what is stored here.
  if (!isCopy && navigator.serviceWorker) {
    const keep = async () => {
      const parts = [...document.querySelectorAll("link[rel=stylesheet], script[src]")];
      const cache = await caches.open("report");
      await cache.addAll(parts.map((each) => each.href || each.src));
      const copy = await fetch(form.dataset.copy);
      if (copy.ok) await cache.put(form.action.split("?")[0], copy);
      await navigator.serviceWorker.register(form.dataset.worker);
      for (const { search } of document.querySelectorAll("a[hreflang]")) {
        const choice = `?lang=${new URLSearchParams(search).get("lang")}`;
        // Without cookies, or it would be remembered as their choice.
        const other = await fetch(form.dataset.copy + choice, { credentials: "omit" });
        if (other.ok) await cache.put(form.action.split("?")[0] + choice, other);
      }
    };
    addEventListener("load", () => keep().catch(() => {}));
  }
})();
