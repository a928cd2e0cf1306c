"""Seeded random conversations. Each text is made with its meaning, so nothing here reads it."""

import random
import re
from dataclasses import dataclass

import pytest

from tests.support.outputs import outputs_of

HAZARDS = ("diesel", "gasoline", "antifreeze", "paint", "bleach", "kerosene", "sewage")
STREETS = ("Main St", "Granite St", "Broadway", "South St")
NAMES = ("Pat Doe", "Robert I. Smith", "Ana da Silva")
NO_NEWS = (
    *("CONFIRM", "Confirm please", "CONFIRM 1", "SKIP", "skip", "LATER", "Nevermind", "CHANGE 1"),
    *("back", "MINE", "status please", "thanks", "yes", "no", "??", "SIGN", "sign it", *NAMES),
    *("Put down pads", "Called Clean Harbors", "Replaced the hose", "PREVENTION new valve"),
    *("I saw it from my car", "all cleaned up now", "I'll be here until six", "what do you mean?"),
    *("pumped into a 55 gallon drum", "Signed Pat Doe", "don't know", "wrong number", "<b>hi</b>"),
)
NEXT_STEPS = {"contain it": "Put down pads", "happen again": "Replaced the hose"}


@dataclass
class Said:
    words: str
    #: What Fire must then be texted.
    reaches_fire: str = ""
    signs_as: str = ""


def next_text(chance, last_reply, most_gallons, unnamed):
    roll = chance.random()
    if roll < 0.12:
        gallons = most_gallons + chance.randint(1, 90)
        form = chance.choice(("now {} gallons", "still leaking, {} gal", "actually {} gallons"))
        return Said(form.format(gallons), f"{gallons:,} gal")
    if roll < 0.2 and unnamed:
        hazard = unnamed.pop(chance.randrange(len(unnamed)))
        form = chance.choice(("there is {} in it too", "{} is leaking", "actually it's {}"))
        return Said(form.format(hazard), hazard)
    if roll < 0.25:
        return Said(f"sorry, only {chance.randint(1, 9)} gallons")
    if roll < 0.3:
        return Said(f"actually it's at {chance.randint(1, 99)} {chance.choice(STREETS)}")
    if roll < 0.35 or (roll < 0.65 and "reply SIGN" in last_reply):
        name = chance.choice(NAMES)
        return Said(f"{chance.choice(('SIGN', 'sign', 'Sign:'))} {name}", signs_as=name)
    if roll < 0.6:
        return Said(next((a for q, a in NEXT_STEPS.items() if q in last_reply), "CONFIRM"))
    return Said(chance.choice(NO_NEWS))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_whatever_is_said_nothing_is_lost_unheard_signed_by_guess_or_at_odds(town, seed):
    chance, unnamed = random.Random(seed), list(HAZARDS)
    sent = [f"20 gallons of {unnamed.pop(seed % len(HAZARDS))} at 12 Main St"]
    reply, most_gallons, signed = town.reporter.text(sent[0]), 20, []
    for _ in range(30):
        town.advance(seconds=chance.choice((5, 70, 70, 70, 70, 900, 900, 8 * 3600)))
        for person in (town.fire, town.police, town.dpw):
            if any("Reply ACK" in text.body for text in person.texts()):
                person.text("ACK ALL")
        if chance.random() < 0.07:
            town.fire.text("STAND DOWN 1")
            town.advance(seconds=5)
        town.catch_up()

        said, was_read_back = next_text(chance, reply, most_gallons, unnamed), "SIGN" in reply
        reply = town.reporter.text(said.words) or reply
        sent.append(said.words)

        now_signed = [
            name for (name,) in town.rows("SELECT signed_by FROM confirmations ORDER BY id")
        ]
        if now_signed != signed:
            assert said.signs_as and was_read_back, sent
            assert now_signed == [*signed, said.signs_as], sent
            signed = now_signed
        if said.reaches_fire:
            town.advance(seconds=61)  # Past the limits on updates and on pages.
            assert any(said.reaches_fire in text.body for text in town.fire.texts()), sent
        if figure := re.match(r"([\d,]+) gal", said.reaches_fire):
            most_gallons = int(figure[1].replace(",", ""))

    town.advance(minutes=2)
    stored = town.rows(
        f"SELECT body FROM inbound_texts WHERE sender = '{town.reporter.phone}' ORDER BY id"
    )
    assert [body for (body,) in stored] == sent
    desk, shown = town.staff("/staff/board/texts"), []
    while True:
        shown += [each.get_text() for each in desk.page.select("li > div.typed:not(.small)")]
        if not desk.page.select("a[rel=next]"):
            break
        desk.follow("Next page")
    assert set(sent) <= set(shown)
    outputs = outputs_of(town)
    assert len(set(outputs.values())) == 1, (outputs, sent)
