import random

import pytest

from service.places.parcels import import_parcels
from service.releases.deadlines import add_closure
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token
from tests.support.town import on_both_databases
from tests.workflows.wetlands.filings import day
from workflows.wetlands.events import EVENTS

PARCEL = "F_758032_2970696"
APPLICANT = {"name": "Pat Doe", "address": "12 Main St"}
PERMIT = {"kind": "permit", "description": "A deck", "parcels": [PARCEL], "applicant": APPLICANT}
TABLES = ("records", "permits", "parties", "events", "voidings", "obligations", "request_keys")


class Filing:
    def __init__(self, town, **fields):
        self.town, self.opened = town, town.api("POST", "/permits", PERMIT | fields)
        self.path = f"/permits/{self.opened['reference']}"

    def enter(self, type, on, status=201, headers=None, **fields):
        event = {"type": type, "on": str(day(on))} | fields
        return self.town.api("POST", f"{self.path}/events", event, status, headers)

    def void(self, number, status=201, headers=None, reason="Wrong file"):
        path = f"{self.path}/events/{number}/void"
        return self.town.api("POST", path, {"reason": reason}, status, headers)

    def read(self, as_of=None):
        return self.town.api("GET", self.path + (f"?as_of={as_of}" if as_of else ""))


@pytest.fixture
def filing(town):
    town.set_time("2027-10-20 10:00")
    return Filing(town)


def clock(record, kind):
    (found,) = (each for each in record["obligations"] if each["kind"] == kind)
    return found["due"], found["state"]


def codes(record):
    return {flag["code"] for flag in record["flags"]}


def counts(town):
    return [town.rows(f"SELECT count(*) FROM {table}") for table in TABLES]


def fields_in(error):
    return list(error["errors"]["json"])


def test_a_filing_complete_on_1_april_is_heard_by_22_april(filing):
    assert clock(filing.enter("application_complete", "04-01"), "hearing") == (
        "2027-04-22",
        "overdue",
    )
    assert clock(filing.enter("hearing_opened", "04-22"), "hearing") == ("2027-04-22", "met")


def test_a_hearing_on_21_april_is_in_the_newspaper_by_13_april(filing):
    record = filing.enter("hearing_scheduled", "04-02", date="2027-04-21")
    assert clock(record, "newspaper_notice") == ("2027-04-13", "overdue")
    record = filing.enter("newspaper_published", "04-13")
    assert clock(record, "newspaper_notice") == ("2027-04-13", "met")


def test_a_hearing_closed_on_21_april_is_decided_by_12_may(filing):
    record = filing.enter("hearing_closed", "04-21")
    assert clock(record, "decision") == ("2027-05-12", "overdue")
    assert "missing_step" in codes(record)
    record = filing.enter("permit_denied", "05-13", grounds=["effects"])
    assert (clock(record, "decision")[1], record["stage"]) == ("met_late", "denied")


def test_a_permit_issued_on_5_may_is_appealed_by_6_july_and_expires_on_5_may_2030(town):
    town.set_time("2027-05-05 10:00")
    filing = Filing(town)
    record = filing.enter("permit_issued", "05-05", years=3)
    assert clock(record, "appeal") == ("2027-07-06", "open")
    assert clock(record, "expiry") == ("2030-05-05", "open")
    assert (record["expires_on"], record["work_may_start"]) == ("2030-05-05", False)
    assert filing.enter("recording_certified", "05-05", recorded_at="Book 1")["work_may_start"]
    assert not filing.read("9999-12-31")["work_may_start"]
    assert filing.read("0001-01-01")["stage"] == "filed"

    town.set_time("2030-05-06 00:00")
    town.work()
    (record,) = town.api("GET", "/permits?stage=expired")
    assert (clock(record, "appeal")[1], clock(record, "expiry")[1]) == ("met", "met")


def test_the_sample_parcel_has_90_others_within_300_feet(town, shared):
    unloaded = Filing(town).opened
    assert (unloaded["abutters"], len(unloaded["abutter_warnings"])) == ([], 1)
    import_parcels(
        town.installation, (shared / "data/parcels_sample.geojson").read_bytes(), "a test"
    )
    filing = Filing(town)
    abutters = filing.opened["abutters"]
    parcels = {each["loc_id"] for each in abutters}
    assert (len(parcels), PARCEL in parcels) == (90, False)
    assert all(set(each) == {"loc_id", "owner", "address"} for each in abutters)
    assert any(each["owner"] and each["address"] for each in abutters)
    assert filing.read()["abutters"] == abutters


def test_history_entered_afterwards_in_any_order_gives_the_same_clocks(town, filing):
    story = [
        ("application_complete", "04-01", {}),
        ("hearing_scheduled", "10-20", {"date": "2027-04-21"}),
        ("newspaper_published", "04-12", {}),
        ("hearing_closed", "04-21", {}),
        ("permit_issued", "05-05", {"years": 5}),
    ]
    for order in (story, story[::-1], random.Random(7).sample(story, len(story))):
        filing = Filing(town)
        for name, on, fields in order:
            record = filing.enter(name, on, **fields)
        kinds = ("hearing", "newspaper_notice", "decision", "expiry")
        assert [clock(record, kind) for kind in kinds] == [
            *(("2027-04-22", "met"), ("2027-04-13", "met"), ("2027-05-12", "met")),
            ("2032-05-05", "open"),
        ]
        assert "missing_step" not in codes(record)
    request = Filing(town, kind="determination")
    assert clock(request.opened, "decision") == ("2027-11-10", "open")
    assert clock(request.enter("application_complete", "04-01"), "decision")[0] == "2027-04-22"


@pytest.mark.slow
def test_every_type_of_event_is_taken_and_the_record_tells_how_it_stands(town, filing):
    town.set_time("2030-06-03 10:00")
    lasting = [{"text": "Fence"}, {"text": "Monitor", "lasts": "for_years", "years": 10}]
    everyone = {"to_holder": True, "to_abutters": True, "to_town_boards": True}
    review = [
        ("review_noticed", "08-02", {"date": "2027-08-18", "cause": "Silt"} | everyone),
        ("newspaper_published", "08-10", {}),
        ("review_heard", "08-18", {}),
    ]
    permit = [
        ("documents_received", "03-25", {"description": "Plans"}),
        ("information_requested", "03-26", {"wanted": "A survey"}),
        ("fee_set", "03-26", {"amount": "100", "note": "By vote"}),
        ("fee_paid", "03-26", {"amount": "150.00"}),
        ("fee_refunded", "03-27", {"amount": "50"}),
        ("application_complete", "04-01", {}),
        ("file_number_assigned", "04-02", {"file_number": "062-0001"}),
        ("abutters_certified", "04-01", {}),
        ("affidavit_filed", "04-02", {"served_by": "Pat Doe", "by": "both"}),
        ("owner_served", "04-02", {"by": "by_hand"}),
        ("hearing_scheduled", "04-02", {"date": "2027-04-20"}),
        ("hearing_cancelled", "04-02", {"date": "2027-04-20"}),
        ("hearing_scheduled", "04-02", {"date": "2027-04-21", "at": "19:00"}),
        ("hearing_notice_sent", "04-05", {}),
        ("site_visited", "04-06", {"visitors": "The agent", "findings": "Flagged"}),
        (
            "extension_authorized",
            "04-07",
            {"of": "decision", "until": "2027-06-01", "signed_by": "Pat Doe"},
        ),
        ("hearing_opened", "04-21", {}),
        ("hearing_continued", "04-21", {"date": "2027-04-28", "reasons": "A survey"}),
        ("hearing_closed", "04-28", {}),
        ("permit_issued", "05-05", {"by": "by_hand", "conditions": lasting}),
        ("owner_sent_decision", "05-05", {}),
        ("security_posted", "05-06", {"form": "bond", "amount": "5000", "description": "No. 1"}),
        ("appeal_filed", "05-10", {"to": "court"}),
        ("appeal_ended", "05-19", {"outcome": "withdrawn"}),
        ("recording_certified", "05-20", {"recorded_at": "Book 1"}),
        *review,
        ("permit_modified", "08-20", {"cause": "Silt", "changes": "A second fence"}),
        ("yearly_notice_received", "09-01", {"time_and_place": "June"}),
        ("protection_in_place", "09-02", {"note": "Recorded"}),
        ("renewal_requested", "2030-05-05", {}),
        ("renewal_denied", "2030-05-08", {"note": "No plan"}),
        ("permit_renewed", "2030-05-15", {}),
        ("security_released", "2030-06-03", {"amount": "2000"}),
        ("note", "2030-06-03", {"note": "Done"}),
    ]
    certificate = [
        ("certificate_denied", "2030-05-20", {"findings": "No as-built plan"}),
        ("certificate_issued", "2030-06-01", {}),
    ]
    determination = [
        ("determination_issued", "04-22", {"applies": False}),
        *review,
        ("permit_revoked", "08-20", {"cause": "Silt"}),
    ]
    stories = [
        (filing, permit, "in_force"),
        (Filing(town, kind="certificate", concerns="w-2027-0001"), certificate, "certified"),
        (Filing(town, kind="determination"), determination, "revoked"),
        (Filing(town), [("application_withdrawn", "04-10", {})], "withdrawn"),
        (Filing(town), [("filing_struck_out", "04-10", {"note": "Twice"})], "struck_out"),
        (Filing(town), [("permit_denied", "05-05", {"grounds": ["effects"]})], "denied"),
    ]
    assert {name for _, story, _ in stories for name, *_ in story} == set(EVENTS)
    for file, story, stage in stories:
        for name, on, fields in story:
            record = file.enter(name, on, **fields)
        assert record["stage"] == stage

    record = filing.read()
    assert [record[key] for key in ("stage", "certified_on", "expires_on", "file_number")] == [
        *("certified", "2030-06-01", "2031-05-05", "062-0001")
    ]
    assert clock(record, "decision") == ("2027-06-01", "met")
    assert record["filing_fee"] == {"name": None, "amount": "100.00", "paid": "100.00"}
    assert [each["ends_on"] for each in record["conditions"]] == ["2030-06-01", "2037-05-05"]
    assert [(each["left"], each["held"]) for each in record["securities"]] == [("3000.00", True)]
    assert "security_to_release" in codes(record)
    stories[1][0].void(2)
    assert town.api("GET", "/permits?stage=in_force")[0]["reference"] == "W-2027-0001"


def test_a_refusal_names_its_field_and_changes_nothing(town, filing):
    town.set_time("2031-01-06 10:00")
    filing.enter("permit_issued", "05-05")
    renewed = Filing(town)
    renewed.enter("permit_issued", "05-05")
    renewed.enter("renewal_requested", "2030-05-05")
    renewed.enter("permit_renewed", "2030-05-15")
    blank, key = Filing(town), {"Idempotency-Key": "k"}
    before = counts(town), filing.read()

    for field, value in [
        ("kind", "variance"),
        ("description", " "),
        ("parcels", PARCEL),
        ("parcels", [""]),
        ("parcels", ["x"] * 51),
        ("applicant", {"address": "1 High St"}),
        ("owner", {"id": 99}),
        ("fee", "unknown"),
        ("concerns", "W-2027-0001"),
        ("received_on", "2031-01-07"),
        ("received_on", "0001-01-01"),
    ]:
        assert fields_in(town.api("POST", "/permits", PERMIT | {field: value}, 422, key)) == [field]
    for file, name, on, fields, field in [
        (filing, "renewal_requested", "2030-05-06", {}, "on"),
        (renewed, "renewal_requested", "2031-01-02", {}, "type"),
        (renewed, "permit_renewed", "2031-01-02", {}, "type"),
        (filing, "permit_modified", "08-20", {"cause": "Silt", "changes": "Fence"}, "type"),
        (filing, "permit_revoked", "08-20", {"cause": "Silt"}, "type"),
        (filing, "ticket_issued", "08-20", {}, "type"),
        (blank, "permit_issued", "05-05", {"years": 4}, "years"),
        (blank, "permit_issued", "05-05", {"signed_by": "Pat Doe"}, "signed_by"),
        (blank, "permit_denied", "05-05", {"grounds": []}, "grounds"),
        (blank, "hearing_closed", "2031-01-07", {}, "on"),
        (blank, "hearing_scheduled", "04-02", {}, "date"),
        (blank, "hearing_scheduled", "04-02", {"date": "9999-12-31"}, "date"),
    ]:
        assert fields_in(file.enter(name, on, 422, key, **fields)) == [field]
    assert fields_in(filing.void(9, 422)) == ["number"]
    assert fields_in(filing.void(1, 422, reason=" ")) == ["reason"]
    town.api("GET", "/permits/W-2027-0099", status=404)
    assert (counts(town), filing.read()) == before


def test_a_repeat_works_once_and_voiding_undoes_what_followed(town, filing):
    for _ in range(2):
        again = town.api("POST", "/permits", PERMIT, headers={"Idempotency-Key": "a"})
        filing.enter("hearing_closed", "04-21", headers={"Idempotency-Key": "b"})
        filing.enter("permit_issued", "05-05", headers={"Idempotency-Key": "c"})
        record = filing.void(2, headers={"Idempotency-Key": "d"})
    assert again["reference"] == "W-2027-0002"
    assert [each["voided"] for each in record["events"]] == [False, True]
    assert (record["stage"], record["expires_on"]) == ("awaiting_decision", None)
    states = [clock(record, kind)[1] for kind in ("decision", "appeal", "expiry")]
    assert states == ["overdue", "cancelled", "cancelled"]
    filing.void(1, 422, {"Idempotency-Key": "d"})
    assert clock(filing.enter("permit_issued", "10-20"), "appeal") == ("2027-12-20", "open")


def test_a_snow_day_brings_forward_a_newspaper_notice_that_has_not_yet_run(town):
    town.set_time("2027-04-13 08:00")
    waiting, published = Filing(town), Filing(town)
    for filing in (waiting, published):
        filing.enter("application_complete", "04-01")
        filing.enter("hearing_scheduled", "04-02", date="2027-04-21")
    published.enter("newspaper_published", "04-13")
    with town.installation.writing() as tx:
        add_closure(tx, day("04-15"), "Snow", "a test")
    town.work()
    assert clock(waiting.read(), "newspaper_notice") == ("2027-04-12", "overdue")
    assert clock(waiting.read(), "hearing") == ("2027-04-22", "open")
    assert clock(published.read(), "newspaper_notice") == ("2027-04-13", "met")
    assert "newspaper_late" in codes(published.read())


@on_both_databases
def test_a_filing_returns_what_it_was_given_and_the_list_is_paged_and_filtered(town, filing):
    given = {
        "kind": "certificate",
        "parcels": ["F_1_2", "F_3_4"],
        "location": "3 Quarry Rd",
        "concerns": "W-2027-0001",
        "received_on": "2027-10-01",
    }
    people = {"applicant": {"name": "Lee", "email": "lee@example.org"}, "owner": {"name": "Sam"}}
    record = Filing(town, **given | people).opened
    assert {key: record[key] for key in given} == given
    assert (record["applicant"]["email"], record["owner"]["name"]) == ("lee@example.org", "Sam")
    filing.enter("application_withdrawn", "10-20")

    for query, numbers in {
        "": "21",
        "page_size=1&page=2": "1",
        "kind=certificate": "2",
        "stage=withdrawn": "1",
        "needs_action=true": "2",
        "parcel=F_3_4": "2",
        "parcel=F_3": "",
        "parcel=F_%25": "",
        "concerns=w-2027-0001": "2",
        f"party={record['owner']['id']}": "2",
    }.items():
        found = town.api("GET", f"/permits?{query}")
        assert "".join(each["reference"][-1] for each in found) == numbers, query
    headers = {"Authorization": f"Bearer {town.token}"}
    first = town.client.get("/api/v1/permits?page_size=1", headers=headers)
    assert first.headers["Link"] == '</api/v1/permits?page=2&page_size=1>; rel="next"'


def test_any_token_reads_and_only_the_commissions_write(town, filing):
    for role in Role:
        with town.installation.writing() as tx:
            headers = {"Authorization": f"Bearer {create_token(tx, role, role, 'a test')}"}
        status = 201 if role in (Role.ADMIN, Role.CONSERVATION) else 403
        town.api("GET", filing.path, headers=headers)
        town.api("POST", "/permits", PERMIT, status, headers)
        filing.enter("note", "10-20", status, headers, note="Seen")
        filing.void(1, status, headers)
    document = town.api("GET", "/openapi.json")
    body = document["paths"]["/api/v1/permits/{reference}/events"]["post"]["requestBody"]
    mapping = body["content"]["application/json"]["schema"]["discriminator"]["mapping"]
    for name in EVENTS:
        described = document["components"]["schemas"][mapping[name].rpartition("/")[2]]
        assert described["properties"]["type"]["enum"] == [name]
