// The dispatch screen's sound, clocks and map. live.js fetches the rest, and warns when it cannot.
(() => {
  const $ = (id) => document.getElementById(id);
  // In hertz, a fifth of a second each. Nought is a rest.
  const NEW_ALERT = [880, 1175, 880, 1175, 0, 880, 1175, 880, 1175, 0, 880, 1175, 880, 1175];
  const TROUBLE = [440, 330, 220, 220];
  const SOUND_IS_ON = [880];
  const NOTE_SECONDS = 0.2;
  const ALARM_EVERY_MS = 60000;
  const audio = new AudioContext();
  let known;
  let isOwed = false;
  let heardAt = Date.now();
  let misses = 0;
  let alarmAt = 0;
  let mapped;
  let isMapping = false;

  function play(notes) {
    // Notes given to a suspended context would all sound whenever it woke.
    if (audio.state !== "running") return false;
    notes.forEach((hertz, index) => {
      if (!hertz) return;
      const tone = new OscillatorNode(audio, { type: "square", frequency: hertz });
      tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
      const at = audio.currentTime + index * NOTE_SECONDS;
      tone.start(at);
      tone.stop(at + 0.9 * NOTE_SECONDS);
    });
    return true;
  }

  function announce() {
    const open = new Set($("editions")?.dataset.alerts.split(" ").filter(Boolean));
    const isAwaited = Boolean(document.querySelector(".awaited"));
    const isNew = known && [...open].some((each) => !known.has(each));
    // One that came while the screen was dark or silent still sounds, if it is unanswered.
    const isMissed = isAwaited && (isOwed || !known);
    known = open;
    isOwed = (isNew || isMissed) && !play(NEW_ALERT);
  }

  // One lost answer is shown and not sounded. A click hushes the alarm until the trouble is over.
  function soundAlarm() {
    if (!document.querySelector("#state .alarm") && misses < 2) alarmAt = 0;
    else if (Date.now() >= alarmAt && play(TROUBLE)) alarmAt = Date.now() + ALARM_EVERY_MS;
  }

  // By the server's clock, since a wall's computer may have any time.
  function tick() {
    const now = Number($("clock").firstElementChild?.dataset.now) + (Date.now() - heardAt) / 1000;
    const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
    for (const each of document.querySelectorAll("[data-since]")) {
      const seconds = Math.max(0, now - each.dataset.since);
      const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60)];
      each.textContent = hours ? `${hours}h ${two(minutes)}m` : `${minutes}m ${two(seconds)}s`;
    }
  }

  // Nobody scrolls a wall, so what does not fit is counted instead.
  function fit() {
    const [pane, more] = [$("alerts"), $("more")];
    if (!more) return;
    const calls = [...pane.querySelectorAll(".call")];
    let [count, unanswered] = [more.dataset.unlisted, more.dataset.unanswered].map(Number);
    for (const call of calls) call.hidden = false;
    more.hidden = !count;
    while (calls.length > 1 && pane.scrollHeight > pane.clientHeight + 1) {
      const last = calls.pop();
      last.hidden = true;
      more.hidden = false;
      count += 1;
      unanswered += last.classList.contains("awaited");
    }
    $("more-count").textContent = count;
    $("more-unanswered").textContent = unanswered;
  }

  // Apart from the alerts, which must never wait for it.
  async function drawMap() {
    const edition = $("editions")?.dataset.map;
    if (edition === mapped || isMapping) return;
    isMapping = true;
    const drawn = edition && (await fetchMap());
    $("map").replaceChildren(...(drawn?.children ?? []));
    $("no-map").hidden = Boolean(drawn) || !edition;
    mapped = drawn ? edition : null;
    isMapping = false;
  }

  async function fetchMap() {
    try {
      const options = { redirect: "error", signal: AbortSignal.timeout(20000) };
      const answer = await fetch($("map").dataset.from, options);
      return new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("#drawn");
    } catch {
      return null;
    }
  }

  function showSound() {
    $("muted").hidden = audio.state === "running";
    fit();
  }

  async function wake() {
    if (alarmAt) alarmAt = Infinity;
    if (audio.state === "running") return;
    await audio.resume();
    play(SOUND_IS_ON);
  }

  function stayLit() {
    if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
  }

  function onFresh() {
    [heardAt, misses] = [Date.now(), 0];
    for (const step of [announce, soundAlarm, tick, fit, drawMap]) step();
  }

  document.addEventListener("live:fresh", onFresh);
  document.addEventListener("live:lost", () => {
    misses += 1;
    $("heard").textContent = $("clock").textContent.trim();
    soundAlarm();
    fit();
  });
  for (const gesture of ["click", "keydown"]) document.addEventListener(gesture, wake);
  document.addEventListener("visibilitychange", stayLit);
  audio.addEventListener("statechange", showSound);
  addEventListener("resize", fit);
  setInterval(tick, 1000);
  for (const step of [showSound, stayLit, onFresh]) step();
})();
