"""A rotation's details, an exchange of two turns, and cover for some hours."""

from dataclasses import asdict
from datetime import datetime, time, timedelta
from statistics import mode
from typing import Any

import wtforms

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import Choice, Day, FormWithNonce, LineInput, LocalTimeInput, Ticks
from service.town.contacts.models import Contact
from service.town.contacts.schedules import Schedule
from service.town.rotations.changes import RotationDetails
from workflows.town.rota import Stint
from workflows.town.rotations import Swap, first_showing

#: How far ahead a rotation's page lists turns, by the days in one.
_SHOWN = {1: timedelta(weeks=4), 7: timedelta(weeks=12)}


class Order(Ticks):
    """One list to choose from for each place. A tuple, since `EditForm` would sort a list."""

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = tuple(filter(None, map(str, valuelist)))


class ClockTime(wtforms.TimeField):
    def pre_validate(self, form: Any) -> None:
        if self.data is None:
            self.errors = [say("rotations.ask_time")]


class OptionalTime(LocalTimeInput):
    def process_formdata(self, valuelist: list[Any]) -> None:
        if "".join(valuelist).strip():
            super().process_formdata(valuelist)

    def pre_validate(self, form: Any) -> None:
        if "".join(self.raw_data or ()).strip():
            super().pre_validate(form)

    def instant_in(self, tx: Transaction) -> datetime | None:
        """Read as a hand-over's time is, on a night when the clocks change."""
        if not self.data:
            return None
        return first_showing(self.data.date(), self.data.time(), tx.town.zone)


class RotationForm(EditForm):
    step = LineInput(say("rotations.ask_step"))
    member_ids = Order()
    days = Choice({"7": 7, "1": 1}, missing=say("rotations.ask_length"))
    first_on = Day()
    at = ClockTime(format=["%H:%M", "%H:%M:00"])
    hands_over = Ticks()
    # The order says who has the turn that ends at the hand-over, so the two are never mixed.
    subject = "member_ids"

    @staticmethod
    def values_of(details: RotationDetails) -> Values:
        order = tuple(map(str, details.member_ids))
        return asdict(details) | {"step": str(details.step), "member_ids": order}

    def details(self) -> RotationDetails:
        step = _number(self.step.data or "")
        if not 1 <= step <= limits.LAST_STEP:
            raise Refusal("rotations.ask_step", field="step")
        order = [_number(key) for key in self.member_ids.data or ()]
        return RotationDetails(step, order, *(self.data[k] for k in ("days", "first_on", "at")))


def suggested(tx: Transaction, own: list[Contact], taken: set[int]) -> RotationDetails:
    """The people of the body's fullest step, or all if none is shared. Weekly, on Mondays."""
    steps = [each.step for each in own if each.step not in taken]
    step = mode(steps) if steps else max(taken, default=0) + 1
    order = [each.id for each in own if each.step == step or steps.count(step) < 2]
    monday = tx.today + timedelta(days=7 - tx.today.weekday())
    return RotationDetails(step, order[: limits.ROTATION_PLACES], 7, monday, time(8))


def coming_turns(schedule: Schedule) -> dict[str, Stint]:
    """Each by a name that no longer fits once the turn has changed hands."""
    return {
        f"{stint.told.id if stint.told else 0}-{stint.end.timestamp():.0f}": stint
        for stint in schedule.ahead(_SHOWN[schedule.row.days])
    }


class SwapForm(FormWithNonce):
    @property
    def key(self) -> str:
        """The same for a form that is sent twice, which would otherwise swap the turns back."""
        return self.once().key[:16]


class ExchangeForm(SwapForm):
    one = LineInput(say("rotations.ask_turn"))
    other = LineInput(say("rotations.ask_turn"))

    def parts(self, tx: Transaction, schedule: Schedule) -> list[Swap]:
        turns = coming_turns(schedule)
        one, other = turns.get(self.data["one"]), turns.get(self.data["other"])
        if not (one and one.told and other and other.told):
            raise Refusal("rotations.turn_changed")
        if one.told is other.told:
            raise Refusal("rotations.same_person", name=schedule.name(one.told.id), field="other")
        return [
            Swap(self.key, other.told.id, one.start, one.end),
            Swap(self.key, one.told.id, other.start, other.end),
        ]


class CoverForm(SwapForm):
    taker = LineInput(say("rotations.ask_taker"))
    start = OptionalTime()
    end = OptionalTime()

    def parts(self, tx: Transaction, schedule: Schedule) -> list[Swap]:
        typed, rule = self.start.instant_in(tx), schedule.rule
        start = max(typed or tx.now, tx.now)
        end = self.end.instant_in(tx) or rule.end_of(rule.turn_at(typed or start))
        return [Swap(self.key, _number(self.data["taker"]), start, end)]


def _number(typed: str) -> int:
    """Nought, which is no step and nobody's id, for what is not one."""
    return int(typed) if typed.isdecimal() and len(typed) < 10 else 0
