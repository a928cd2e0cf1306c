// Suggestions and "Use my location" for the report form, which works without either.
(() => {
  const box = document.getElementById("place-helpers");
  const { location: input, pin } = box.closest("form").elements;
  const list = box.querySelector("datalist");
  const status = box.querySelector("[role=status]");
  const locate = box.querySelector("[data-action=locate]");
  const remove = box.querySelector("[data-action=remove]");
  const PAUSE_MS = 150;
  const VAGUE_METERS = 150;

  let pause;
  async function suggest() {
    const typed = input.value;
    if (typed.trim().length < 2 || typed.length > 80) return list.replaceChildren();
    try {
      const response = await fetch(`${box.dataset.suggestions}?${new URLSearchParams({ q: typed })}`);
      const { suggestions } = await response.json();
      if (typed === input.value) list.replaceChildren(...suggestions.map((each) => new Option("", each)));
    } catch {
      // On a poor connection the typed words are enough.
    }
  }
  input.setAttribute("list", list.id);
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(suggest, PAUSE_MS);
  });

  // Counts presses, so that a slow answer cannot bring back a location that was removed.
  let turn = 0;
  function show(value, message) {
    pin.value = value;
    remove.hidden = !value;
    status.textContent = box.dataset[message] ?? "";
  }
  locate.hidden = !navigator.geolocation;
  locate.addEventListener("click", () => {
    const mine = ++turn;
    show(pin.value, "asking");
    navigator.geolocation.getCurrentPosition(
      ({ coords: { latitude, longitude, accuracy } }) => {
        const value = `${latitude.toFixed(6)},${longitude.toFixed(6)},${Math.round(accuracy)}`;
        if (mine === turn) show(value, accuracy > VAGUE_METERS ? "vague" : "found");
      },
      (error) => {
        if (mine === turn) show("", error.code === error.PERMISSION_DENIED ? "denied" : "failed");
      },
      { enableHighAccuracy: true, timeout: 15000, maximumAge: 30000 },
    );
  });
  remove.addEventListener("click", () => {
    turn++;
    show("", "removed");
    (locate.hidden ? input : locate).focus();
  });
  input.form.addEventListener("reset", () => {
    turn++;
    show("", "");
  });
  if (pin.value) show(pin.value, "found");
})();
