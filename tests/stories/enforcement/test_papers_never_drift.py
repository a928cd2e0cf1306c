"""Whatever is voided and entered again, no paper differs from the file without a flag.

The oracle knows nothing of which facts are compared. It draws each paper up again, and looks for
words that it had when it was issued and has no longer.
"""

import random
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import msgspec
import pytest

from service.core.errors import Refusal
from service.core.issued import comparing
from service.enforcement.cases import actions, papers
from service.enforcement.cases.actions import CaseParticulars
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.event_log import storage
from service.enforcement.parties.changes import correct_party
from service.enforcement.parties.matching import Named
from workflows.enforcement import events
from workflows.enforcement.rules import Violation

START = date(2027, 1, 4)
ORDER = {"requirements": "Cap it", "deadline": "2027-03-20"}
PROVISIONS = [{"of": "bylaw", "cited": "9A"}]
#: Each step with its day, counted from the start.
STORMWATER = [
    (0, "violation_observed", {"through": "2027-01-07"}),
    (10, "access_suspended", {"risk": "Solvent"}),
    (20, "suspension_lifted", {}),
    (25, "violation_notice_issued", {"findings": "Suds"}),
    (30, "ticket_issued", {"days": ["2027-01-04", "2027-01-05"]}),
    (35, "ticket_delivered", {}),
    (40, "ticket_issued", {"days": ["2027-01-06"]}),
    (45, "criminal_referral", {}),
    (50, "order_issued", {"kind": "elimination", **ORDER}),
    (55, "order_served", {"by": "mail"}),
    (60, "order_extended", {"deadline": "2027-04-01"}),
    (100, "town_work_completed", {"amount": "9000"}),
    (105, "payment_received", {"amount": "100"}),
    (110, "cost_notice_sent", {}),
    (120, "cost_notice_received", {}),
    (130, "protest_filed", {}),
    (140, "protest_decided", {"amount": "5000"}),
    (160, "payment_received", {"amount": "1000"}),
    (200, "referred", {"to": "counsel"}),
    (250, "lien_certified", {"parcel": "12-34"}),
    (260, "payment_received", {"amount": "500"}),
]
RELEASED = [*STORMWATER, (270, "lien_released", {})]
WETLANDS = [
    (0, "violation_observed", {"through": "2027-01-07"}),
    (10, "violation_notice_issued", {"findings": "Fill"}),
    (20, "fine_imposed", {"days": ["2027-01-04"], "provisions": PROVISIONS, "amount": "150"}),
    (30, "criminal_referral", {}),
    (50, "order_issued", {"kind": "restoration", **ORDER}),
    (60, "payment_received", {"amount": "100"}),
    (90, "referred", {"to": "counsel"}),
]
#: A paper that says so was entered without its earlier step, and states nothing.
EMPTY = ("PREMATURE", "is not on file")


def words_of(paper):
    """Each passage and each row. A blank line says nothing, and nor does an event's number."""
    found = set()
    for name, said, _ in paper.calls:
        if name == "table":
            found |= {str([cell for cell in row if not isinstance(cell, int)]) for row in said[1]}
        elif name != "footer":
            found.add(str(said))
    return {each for each in found if "___" not in each}


class Story:
    def __init__(self, tx, violation, steps, signer, name):
        self.tx, self.signer, self.issued = tx, signer, {}
        self.particulars = CaseParticulars(
            location="12 Main St",
            violator=Named(name=name, address="1 Pier Ave"),
            owner=Named(name="Cove"),
        )
        self.file = actions.open_case(tx, violation, self.particulars, "a test")
        for day, type, fields in steps:
            on = START + timedelta(days=day)
            self.enter(msgspec.convert({"on": on, **fields}, events.EVENTS[type]))

    @property
    def log(self):
        return storage.log_of(self.tx, self.file)

    def enter(self, event):
        signer = self.signer if event.is_signed else ""
        actions.enter_event(self.tx, self.file, event, "a test", signer=signer)
        entry = max(self.log.entries, key=lambda each: each.number)
        if type(event) in papers.PAPERS:
            words = words_of(papers.paper_for(self.tx, self.file, entry))
            charges = standing_of(self.tx, self.file).charges
            charges_nothing = any(each.entry == entry and not each.days for each in charges)
            if not (charges_nothing or any(mark in str(words) for mark in EMPTY)):
                self.issued[entry.number] = words

    def change_something(self, chance):
        if (kind := chance.random()) < 0.05:
            party = chance.choice([self.file.violator, self.file.owner])
            named = Named(name=party.name, address=f"{chance.randrange(99)} New Rd")
            correct_party(self.tx, party, named, "a test")
            actions.sync_deadlines(self.tx, self.file)
        elif kind < 0.1:
            same = replace(self.particulars, location=self.file.location)
            change = chance.choice([{"location": "9 Elm St"}, {"owner": Named(name="Pier Trust")}])
            actions.correct_case(self.tx, self.file, replace(same, **change), "a test")
        else:
            entry = chance.choice(self.log.entries)
            actions.void_event(self.tx, self.file, entry.number, "Wrong", "a test")
            if kind < 0.9:
                with suppress(Refusal):
                    self.enter(self.altered(entry.event, chance))

    def altered(self, event, chance):
        """Never to a day that another has, since a paper cannot say which of two came first."""
        taken = {each.on for each in self.log.entries}
        shifts = (timedelta(days=each) for each in (0, 0, -1, 1, 2, -12, 17))
        shift = chance.choice([each for each in shifts if event.on + each not in taken])
        changes = {"on": event.on + shift}
        if getattr(event, "through", None):
            changes["through"] = event.through + shift
        if getattr(event, "amount", None):
            changes["amount"] = event.amount * chance.choice([1, 2, 5]) / 2
        if getattr(event, "deadline", None):
            changes["deadline"] = event.deadline + timedelta(days=chance.randrange(3))
        return msgspec.structs.replace(event, **changes)

    def flagged(self):
        return {each.key: each.words for each in comparing.outdated(self.tx, self.file.id)}

    def drifted(self):
        """The words that each paper has lost. One that a later paper has ended does not count."""
        log, lost = self.log, {}
        ended_by = {
            events.LienCertified: events.LienReleased,
            events.AccessSuspended: events.SuspensionLifted,
        }
        for entry in (each for each in log.entries if each.number in self.issued):
            ending = ended_by.get(type(entry.event))
            if not (ending and log.since(entry.on).first(ending)):
                again = words_of(papers.paper_for(self.tx, self.file, entry))
                if words := self.issued[entry.number] - again:
                    lost[f"event:{entry.number}"] = words
        return lost


@pytest.mark.parametrize(
    "seeds", [range(1), pytest.param(range(1, 13), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_no_paper_of_a_case_differs_from_the_facts_without_a_flag(town, seeds):
    town.set_time("2027-12-01 10:00")
    tales = [
        *((Violation.DISCHARGE, STORMWATER), (Violation.WETLAND_ALTERED, WETLANDS)),
        (Violation.CONNECTION, RELEASED),
    ]
    drifts = 0
    for seed in seeds:
        chance, signer = random.Random(seed), "" if seed % 2 else "Ada Vane, Commissioner"
        with town.installation.writing() as tx:
            story = Story(tx, *tales[seed % 3], signer, f"Violator {seed}")
            assert (story.drifted(), story.flagged()) == ({}, {}), "The ordinary course."
            for _ in range(6):
                story.change_something(chance)
                drifted, flagged = story.drifted(), story.flagged()
                assert {key: drifted[key] for key in drifted.keys() - flagged} == {}, seed
                assert case_or_404(tx, story.file.reference).needs_action or not flagged
                drifts += len(drifted)
    assert drifts >= len(seeds), "The changes must reach some papers."
