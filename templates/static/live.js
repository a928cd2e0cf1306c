// Keeps each `data-live` part of a page current, and shows the words of #stale while it cannot.
// #stale names the address to ask, whose answer has the same parts under the same ids.
(() => {
  const settings = document.getElementById("stale");
  const stale = settings.content.firstElementChild;
  const STEADY_MS = Number(settings.dataset.everyMs);
  const QUICK_MS = 4000;
  const SLOW_MS = 30000;
  const QUICK_FOR_MS = 30 * 60000;
  const FIELDS = "textarea, select, input";
  const parts = [...document.querySelectorAll("[data-live]")];
  const served = new Map(parts.map((part) => [part, part.innerHTML]));
  const typedIn = new WeakSet();
  let changedAt = Date.now();
  let heardAt = new Date();
  let latest = 0;
  let timer;

  async function refresh() {
    clearTimeout(timer);
    if (document.hidden && !STEADY_MS) return;
    const turn = ++latest;
    const page = await ask();
    if (turn !== latest) return;
    holdingStill(() => (page ? show(page) : warn()));
    document.dispatchEvent(new Event(page ? "live:fresh" : "live:lost"));
    const isQuiet = page && Date.now() - changedAt > QUICK_FOR_MS;
    timer = setTimeout(refresh, STEADY_MS || (isQuiet ? SLOW_MS : QUICK_MS));
  }

  function giveUp() {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 3 * QUICK_MS);
    return stop.signal;
  }

  async function ask() {
    try {
      const answer = await fetch(settings.dataset.from, { redirect: "error", signal: giveUp() });
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      // A proxy's own page is no news, whatever its status.
      return answer.ok && page.querySelector("[data-live]") ? page : null;
    } catch {
      return null;
    }
  }

  function show(page) {
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      // Untouched unless it changed, so that a screen reader is not interrupted.
      if (fresh && fresh.innerHTML !== served.get(part) && !isBeingTypedIn(part)) {
        served.set(part, fresh.innerHTML);
        swap(part, fresh);
        changedAt = Date.now();
      }
    }
    heardAt = new Date();
    stale.remove();
  }

  function warn() {
    if (stale.isConnected) return;
    const since = heardAt.toLocaleTimeString("en-US", { timeStyle: "short" });
    stale.querySelector("time")?.replaceChildren(since);
    stale.querySelector("[data-unsent]")?.setAttribute("hidden", "");
    settings.before(stale);
  }

  // Moving a field would put a phone's keyboard away.
  function isBeingTypedIn(part) {
    return part.contains(document.activeElement) && document.activeElement.matches(FIELDS);
  }

  function swap(part, fresh) {
    const focused = part.contains(document.activeElement) && document.activeElement;
    for (const fold of part.querySelectorAll("details > summary")) {
      twin(fold, part, fresh)?.parentElement.toggleAttribute("open", fold.parentElement.open);
    }
    const successor = focused && twin(focused, part, fresh);
    for (const form of part.querySelectorAll("form")) {
      if (typedIn.has(form) || form.querySelector("[role=alert]")) {
        twin(form, part, fresh)?.replaceWith(form);
      }
    }
    part.replaceChildren(...fresh.childNodes);
    if (focused) (focused.isConnected ? focused : successor)?.focus({ preventScroll: true });
  }

  // The same control in the fresh copy: never merely the one that has taken its place.
  function twin(element, part, fresh) {
    const name = (each) =>
      each.getAttribute("action") ?? each.getAttribute("href") ?? each.firstChild?.textContent;
    const alike = (root) =>
      [...root.querySelectorAll(element.tagName)].filter((each) => name(each) === name(element));
    return alike(fresh)[alike(part).indexOf(element)];
  }

  // Safari has no scroll anchoring, so what is being read would move when a part above it grew.
  function holdingStill(change) {
    const anchor = scrollY > 0 && parts.find((part) => part.getBoundingClientRect().top >= 0);
    const was = anchor && anchor.getBoundingClientRect().top;
    change();
    if (anchor) scrollBy({ top: anchor.getBoundingClientRect().top - was, behavior: "instant" });
  }

  // A form sent with no connection would trade the page, and what was typed, for an error page.
  async function sendIfReachable(event) {
    const unsent = stale.querySelector("[data-unsent]");
    if (!unsent || !stale.isConnected) return;
    event.preventDefault();
    unsent.hidden = true;
    const options = { method: "HEAD", redirect: "error", signal: giveUp() };
    const answer = await fetch(settings.dataset.from, options).catch(() => null);
    if (!answer || answer.status > 500) {
      unsent.hidden = false;
      return;
    }
    stale.remove();
    event.target.requestSubmit(event.submitter);
  }

  timer = setTimeout(refresh, QUICK_MS / 2);
  document.addEventListener("submit", sendIfReachable);
  document.addEventListener("input", (event) => event.target.form && typedIn.add(event.target.form));
  document.addEventListener("visibilitychange", refresh);
  addEventListener("online", refresh);
})();
