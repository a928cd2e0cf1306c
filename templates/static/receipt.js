// Keeps the top of a reporter's page current, and says so when it cannot.
(() => {
  const live = document.getElementById("live");
  const stale = document.getElementById("stale").content.firstElementChild;
  const QUICK_MS = 4000;
  const SLOW_MS = 30000;
  const QUICK_FOR_MS = 30 * 60000;
  const openedAt = Date.now();
  let shown = null;
  let timer;

  async function refresh() {
    clearTimeout(timer);
    if (document.hidden) return;
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 3 * QUICK_MS);
    try {
      const answer = await fetch(live.dataset.from, { redirect: "error", signal: stop.signal });
      if (!answer.ok) throw new Error(answer.statusText);
      const fresh = document.createElement("div");
      fresh.innerHTML = await answer.text();
      shown ??= words(live);
      // Untouched unless it changed, so that focus stays and a screen reader is not interrupted.
      if (words(fresh) !== shown) {
        shown = words(fresh);
        live.replaceChildren(...fresh.childNodes);
      }
      stale.remove();
    } catch {
      if (!stale.isConnected) live.before(stale);
    }
    clearTimeout(timer);
    timer = setTimeout(refresh, Date.now() - openedAt < QUICK_FOR_MS ? QUICK_MS : SLOW_MS);
  }

  function words(element) {
    return element.textContent.replace(/\s+/g, " ").trim();
  }

  timer = setTimeout(refresh, QUICK_MS / 2);
  document.addEventListener("visibilitychange", refresh);
  addEventListener("online", refresh);
})();
