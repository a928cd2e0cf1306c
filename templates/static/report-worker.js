// Opens the report form from the copy that report.js keeps, when the server cannot be reached.
// It touches no other page, and nothing that is posted.
const ROOT = new URL(self.registration.scope).pathname;
const PATIENCE_MS = 4000;

function isForm(address) {
  const { pathname } = new URL(address, self.location);
  return [ROOT, `${ROOT}report`].includes(pathname) || pathname.startsWith(`${ROOT}at/`);
}

async function freshOrKept(request, ...names) {
  const fresh = fetch(request);
  let kept;
  for (const name of names) kept ??= await caches.match(name, { cacheName: "report", ignoreVary: true });
  if (!kept) return fresh;
  const tooSlow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  const sound = fresh.then((answer) => (answer.status >= 500 ? kept : answer)).catch(() => kept);
  return Promise.race([sound, tooSlow]);
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (request.mode === "navigate" && isForm(request.url)) {
    const chosen = new URL(request.url).searchParams.get("lang");
    event.respondWith(freshOrKept(request, `${ROOT}report?lang=${chosen}`, `${ROOT}report`));
  } else if (["style", "script"].includes(request.destination) && isForm(request.referrer)) {
    event.respondWith(freshOrKept(request, request.url));
  }
});
