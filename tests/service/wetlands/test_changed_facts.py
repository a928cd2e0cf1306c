"""Whatever is corrected, no paper of a filing says other than the facts without a flag.

The oracle knows nothing of which facts are compared. It draws each paper up again, and reads it.
"""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import msgspec
import pytest
import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.issued import comparing
from service.core.journal.models import Record
from service.core.obligations.models import Timer
from service.core.obligations.timers import recount_timer
from service.desk.board import recounts
from service.enforcement.event_log import storage
from service.enforcement.parties.changes import correct_party
from service.enforcement.parties.matching import Named
from service.wetlands.permits import actions, papers, private_links
from service.wetlands.permits.actions import FilingParticulars
from service.wetlands.permits.lookup import permit_or_404, standing_of
from workflows.wetlands import events
from workflows.wetlands.rules import FilingKind

PERMIT, REQUEST = "W-2027-0001", "W-2027-0002"
USUAL = FilingParticulars(
    description="An invented deck.",
    location="5 Marsh Lane",
    parcels=("F_1_1",),
    applicant=Named(name="Robin Example", address="1 Pier Ave", email="robin@example.org"),
    owner=Named(name="Harbor Trust", address="9 Dock Sq"),
    received_on=date(2027, 4, 1),
)
SITTING = {"at": "19:00:00", "place": "Town Hall"}
REVIEW = {"cause": "Silt.", "to_holder": True, "to_abutters": True, "to_town_boards": True}
CONDITIONS = [
    {"text": "A fence."},
    {"text": "Monitor.", "lasts": "for_years", "years": 7},
    {"text": "No mowing.", "lasts": "until_protected"},
]
STORY = [
    (PERMIT, "04-01", "application_complete", {}),
    (PERMIT, "04-02", "file_number_assigned", {"file_number": "062-1"}),
    (PERMIT, "04-02", "hearing_scheduled", {"date": "2027-04-21", **SITTING}),
    (PERMIT, "04-02", "hearing_notice_sent", {}),
    (PERMIT, "04-08", "newspaper_published", {}),
    (PERMIT, "04-08", "owner_served", {"by": "mail"}),
    (PERMIT, "04-08", "affidavit_filed", {"served_by": "Robin", "by": "both"}),
    (PERMIT, "04-21", "hearing_continued", {"date": "2027-04-28", "reasons": "A survey."}),
    (PERMIT, "04-28", "hearing_closed", {}),
    (PERMIT, "05-03", "security_posted", {"form": "bond", "amount": "900", "description": "1"}),
    (PERMIT, "05-05", "permit_issued", {"by": "by_hand", "conditions": CONDITIONS}),
    (PERMIT, "05-05", "security_posted", {"form": "deposit", "amount": "50", "description": "2"}),
    (PERMIT, "05-05", "owner_sent_decision", {}),
    (PERMIT, "05-10", "recording_certified", {"recorded_at": "Book 1"}),
    (PERMIT, "06-01", "review_noticed", {"date": "2027-06-16", **SITTING, **REVIEW}),
    (PERMIT, "06-03", "newspaper_published", {}),
    (PERMIT, "06-16", "review_heard", {}),
    (PERMIT, "06-18", "permit_modified", {"cause": "A", "changes": "B", "conditions": CONDITIONS}),
    (PERMIT, "07-01", "renewal_requested", {}),
    (PERMIT, "07-02", "renewal_denied", {"note": "No plan."}),
    (PERMIT, "07-07", "permit_renewed", {}),
    (REQUEST, "07-08", "certificate_denied", {"findings": "No plan."}),
    (REQUEST, "07-12", "certificate_issued", {}),
    (PERMIT, "07-13", "protection_in_place", {"note": "A covenant."}),
    (PERMIT, "07-14", "security_released", {"security": 10, "amount": "400"}),
    (PERMIT, "07-14", "security_released", {"security": 10}),
]
ROUNDS = 20


class Undo(Exception):
    pass


def words_of(paper):
    """Its footer gives the time of printing."""
    return json.loads(json.dumps([call for call in paper.calls if call[0] != "footer"]))


def legal_notice(tx, file):
    """For the hearing as it is now set. The state's number is added to it whenever that comes."""
    standing = standing_of(tx, file)
    sitting = standing.hearing.scheduled
    return sitting and papers.advertisement(tx, file, standing, sitting).text.partition("; Mass")[0]


def flagged(tx, file):
    return {row.key for row in comparing.outdated(tx, file.id) if row.needs_action}


def see_through(town):
    town.set_time("2027-04-01 10:00")
    with town.installation.writing() as tx:
        actions.file_application(tx, FilingKind.PERMIT, USUAL, "a test")
        asked = replace(USUAL, concerns=PERMIT)
        actions.file_application(tx, FilingKind.CERTIFICATE, asked, "a test")
    for reference, day, type, fields in STORY:
        town.set_time(f"2027-{day} 10:00")
        with town.installation.writing() as tx:
            said = {"on": f"2027-{day}", "note": "PRIVATE", **fields}
            event = msgspec.convert(said, events.EVENTS[type])
            actions.enter_event(tx, permit_or_404(tx, reference), event, "a test")
            for each in (PERMIT, REQUEST):
                assert not flagged(tx, permit_or_404(tx, each)), f"{type} is the ordinary course"


@pytest.mark.slow
def test_no_note_reaches_a_paper_a_message_an_agenda_or_the_applicants_page(town):
    see_through(town)
    town.work()
    with town.installation.writing() as tx:
        files = [permit_or_404(tx, each) for each in (PERMIT, REQUEST)]
        paths = [private_links.private_path(tx, file) for file in files]
        listed = [(file, each) for file in files for each in papers.papers_of(tx, file)]
        drawn = [each.frozen or papers.paper_for(tx, f, each.item.entry) for f, each in listed]
    paths += [f"/wetlands/agenda/2027-{day}" for day in ("04-21", "04-28", "06-16")]
    pages = [town.browser().open(path).text for path in paths]
    messages = town.rows("SELECT text FROM messages WHERE address = 'robin@example.org'")
    assert len(drawn) == 11 and messages
    assert "PRIVATE" not in str([drawn, pages, messages])


def changed(event, random):
    fields = msgspec.structs.asdict(event)
    name = random.choice([name for name, value in fields.items() if value] + ["on"])
    match value := fields[name]:
        case date():
            value += timedelta(days=random.choice((-3, -1, 0, 1, 2)))
        case Decimal():
            value += 10
        case tuple():
            value = value[1:] or value
        case str() if name not in ("by", "form", "registry"):
            value += "x"
    return msgspec.structs.replace(event, **{name: value})


def correct_something(tx, random):
    file = permit_or_404(tx, random.choice([PERMIT] * 6 + [REQUEST]))
    way, entries = random.random(), storage.log_of(tx, file).entries
    if way < 0.88 and entries:
        entry = random.choice(entries)
        actions.void_event(tx, file, entry.number, "Wrong", "a test")
        if way < 0.75:
            actions.enter_event(tx, file, changed(entry.event, random), "a test")
    elif way < 0.92:
        party = random.choice([file.applicant, file.owner or file.applicant])
        correct_party(tx, party, Named(name=f"{party.name}x", address=party.address), "a test")
    else:
        name, value = random.choice(
            [
                *(("location", "7 Other Rd"), ("parcels", ("F_2_2",)), ("owner", None)),
                *(("description", "A dock."), ("received_on", date(2027, 3, 30))),
                ("applicant", Named(name="Sam Sample", address="2 Pier Ave")),
            ]
        )
        said = replace(USUAL, concerns=file.concerns, **{name: value})
        actions.correct_application(tx, file, said, "a test")


def differing(tx, file, published):
    """The keys under which each paper that no longer reads true may be flagged."""
    listed = [each for each in papers.papers_of(tx, file) if each.frozen]
    for paper in listed:
        entry, keys = paper.item.entry, {f"event:{paper.number}", f"voided:{paper.number}"}
        if paper.item.voiding:
            later = (each.item for each in listed if each.number > paper.number)
            if not any(each.stored.type == entry.event.name() for each in later):
                yield keys
            continue
        is_true = words_of(paper.frozen) == words_of(papers.paper_for(tx, file, entry))
        if not (is_true or papers.is_history(tx, file, entry)):
            yield keys
    ran = [each.number for each in storage.log_of(tx, file).all(events.NewspaperPublished)]
    if 5 in ran and max(ran) <= 16 and legal_notice(tx, file) != published:
        yield {"event:5"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_paper_differs_from_the_facts_without_a_flag(town, seed):
    """Each round starts from the sound file, since a flag that is up could hide one that is not."""
    town.worker_is_up, random, found = False, Random(seed), 0
    see_through(town)
    with town.installation.reading() as tx:
        published = legal_notice(tx, permit_or_404(tx, PERMIT))
    for round in range(ROUNDS):
        with suppress(Undo), town.installation.writing() as tx:
            for _ in range(random.randint(1, 3)):
                with suppress(Refusal):
                    correct_something(tx, random)
                run_recounts(tx)
                for file in (permit_or_404(tx, each) for each in (PERMIT, REQUEST)):
                    for keys in differing(tx, file, published):
                        assert keys & flagged(tx, file), (round, file.reference, keys)
                        assert file.needs_action
                        found += 1
            raise Undo
    assert found > ROUNDS


def run_recounts(tx):
    """As the worker would, for those records whose recount has been asked for, and no other."""
    waiting = sa.select(Record).join(Timer).where(Timer.kind == recount_timer("permit"))
    for record in tx.session.scalars(waiting).all():
        recounts.review(tx, record)
