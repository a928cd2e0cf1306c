// Keeps the clock current and offers new messages. It never redraws the page unasked, which would
// lose what someone is reading or typing.
const arrivals = document.getElementById("arrivals");
const offer = arrivals.querySelector("button");

async function look() {
  if (document.hidden) return;
  try {
    const latest = await (await fetch(arrivals.dataset.source)).json();
    document.getElementById("clock").textContent = latest.clock;
    offer.hidden = String(latest.id) === arrivals.dataset.latest;
  } catch {
    clearInterval(looking); // The demo has been stopped.
  }
}

const looking = setInterval(look, 2000);
// The address is not reloaded: after a refused text, that would post the text again.
offer.addEventListener("click", () => location.assign(arrivals.dataset.page));
