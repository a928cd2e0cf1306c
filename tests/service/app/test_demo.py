"""The demo, as a visitor without JavaScript uses it."""

from contextlib import ExitStack
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from bs4 import BeautifulSoup

from service.app.demo.invented import INVENTED
from service.app.demo.running import open_demo
from service.core.journal.entries import first_fault
from service.core.journal.models import Record
from service.core.obligations.models import Obligation
from service.desk.board.overview import build_board
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.releases.models import Release
from service.releases.retention.findings import open_findings
from service.releases.retention.holds import standing_holds
from service.toolkit.web.access import callers_of
from service.wetlands.permits import lookup as permits
from service.wetlands.permits.models import PermitFile
from tests.support.town import SetClock, assert_says
from workflows.town.profile import Via

FIRE, POLICE, DPW, SELECT_BOARD, DPW_BACKUP = "0101", "0103", "0104", "0105", "0114"
CHIEF, PAT, TERRY = "0102", "0150", "0152"


class Visitor:
    def __init__(self, demo):
        self.demo, self.installation = demo, demo.worker.installation
        self.client = demo.app.test_client()
        self.open("/demo")

    def open(self, path):
        return self._arrive(self.client.get(path, follow_redirects=True), 200)

    def post(self, path, status=200, **data):
        return self._arrive(self.client.post(path, data=data, follow_redirects=True), status)

    def press(self, label, within="body"):
        button = next(b for b in self.page.select(f"{within} button") if label in b.get_text())
        form = button.find_parent("form")
        data = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}
        if button.get("name"):
            data[button["name"]] = button["value"]
        return self.post(button.get("formaction") or form["action"], **data)

    def says(self, selector):
        return " ".join(" ".join(each.get_text() for each in self.page.select(selector)).split())

    def phone(self, digits):
        return self.says(f"{card(digits)} .handset > ul")

    def inbox(self, digits):
        return self.says(f"{card(digits)} .inbox > ul")

    def _arrive(self, response, status):
        assert response.status_code == status, response.text[-2000:]
        self.page = BeautifulSoup(response.text, "html.parser")
        return self


def card(digits):
    return f"#phone-1978555{digits}"


def clock_at(local):
    zone = ZoneInfo("America/New_York")
    return SetClock(datetime.fromisoformat(local).replace(tzinfo=zone).astimezone(ZoneInfo("UTC")))


@pytest.fixture
def visit():
    with ExitStack() as stack:
        yield lambda at: Visitor(stack.enter_context(open_demo(8000, clock_at(at))))


@pytest.fixture
def visitor(visit):
    return visit("2027-04-13T10:00")


@pytest.mark.slow
@pytest.mark.parametrize("today", ["2027-03-02T00:05", "2027-04-19T23:55", "2028-01-02T12:00"])
def test_the_board_opens_with_one_of_each_kind_whatever_the_day(visit, today):
    visitor = visit(today)
    with visitor.installation.reading() as tx:
        board = build_board(tx)
        assert tx.now == clock_at(today).now()
        assert [owed.kind for owed in board.overdue.rows] == ["confirmation"]
        assert {owed.kind for owed in board.due_today.rows + board.due_soon.rows} == {
            "confirmation",
            "routine_notice",
            "agency_call",
        }
        assert any(release.confirmations for release in board.new.rows)
        assert board.undelivered.rows == board.other_texts.rows == []
    assert visitor.says(f"{card(DPW_BACKUP)} li") == ""


@pytest.mark.slow
def test_a_year_is_played_once_and_leaves_varied_records_whose_journals_verify(visitor, caplog):
    visitor.press("Fryer oil").press("Play a whole year")
    assert "A year in the town" in visitor.says("#story")
    assert "Play a whole year" not in visitor.says(".clock")
    ended = visitor.installation.clock.now()
    assert visitor.post("/demo/year").installation.clock.now() == ended
    assert [each.message for each in caplog.records if each.levelname == "ERROR"] == []

    with visitor.installation.reading() as tx:
        assert not any(first_fault(tx, each) for each in tx.session.scalars(sa.select(Record)))
        releases = tx.session.scalars(sa.select(Release)).all()
        assert 70 <= len(releases) <= 90
        assert {each.via for each in releases} == set(Via) - {Via.IMPORT}
        assert len({each.notified_at.month for each in releases}) == 12
        assert sum(bool(each.no_release_at) for each in releases) == 3
        assert sum(bool(each.closed_at) for each in releases) >= len(releases) - 10
        owed = tx.session.scalars(sa.select(Obligation).filter_by(kind="confirmation"))
        assert {each.state(tx.now) for each in owed} >= {"met", "met_late", "waived", "overdue"}
        assert any(paper.scan_id for each in releases for paper in each.confirmations)
        board = build_board(tx)
        assert {each.record.kind for each in board.overdue.rows} == {"release", "audit", "case"}
        assert board.undelivered.rows == []
        (never_answered,) = board.unanswered.rows
        assert never_answered.briefing.description.startswith("Fryer oil drum")
        assert len(open_findings(tx)) == len(standing_holds(tx)) == 1
        cases = tx.session.scalars(sa.select(CaseFile).order_by(CaseFile.id)).all()
        flags = [[flag.code for flag in standing_of(tx, each).flags] for each in cases]
        assert flags == [[], [], [], ["lien_to_certify"], [], []]
        assert [bool(each.closed_on) for each in cases] == [True, True, True, False, True, False]
        owing = [standing_of(tx, each).account.balance for each in cases]
        assert [bool(each.interest) for each in owing if each.owed] == [True]
        filings = tx.session.scalars(sa.select(PermitFile).order_by(PermitFile.id)).all()
        stages = ["in_force", "determined", "awaiting_recording", "hearing_set", "filed"]
        assert [each.stage for each in filings] == stages
        remarks = [[flag.code for flag in permits.standing_of(tx, each).flags] for each in filings]
        assert remarks == [[], [], [], [], ["filing_to_check", "fee_not_set"]]
    assert "Earlier" in visitor.says(f"{card(DPW_BACKUP)} .handset")
    assert_says(visitor.press("DPW’s board").says("main"), "Certify the lien", "Q-20", "N-20")


@pytest.mark.slow
def test_an_invented_address_has_its_parcel_its_neighbors_and_meetings_to_come(visitor):
    assert "Wetlands filings" in visitor.press("Conservation’s desk").says("h1")
    visitor.open("/staff/wetlands/check?place=16+Bayberry+Court")
    assert_says(visitor.says("main"), "Bayberry Pond (invented)", "Invented wetlands")
    assert visitor.open("/wetlands/agenda").says("main").count("Sample Hall") == 5


def test_every_invented_person_is_marked_and_unreachable():
    people = [(each.name, each.phone, each.email) for each in INVENTED.contacts]
    people += [
        (each.reporter_name, each.reporter_phone, each.reporter_email)
        for each in INVENTED.reports.values()
    ]
    people += [(each.person, each.phone, each.email) for each in INVENTED.facilities.values()]
    people += [(each.name, each.phone, "") for each in INVENTED.passers_by]
    for name, phone, email in people:
        assert name.endswith("(invented)")
        assert not phone or phone.startswith("+197855501")
        assert not email or email.endswith("@example.org")


@pytest.mark.slow
def test_the_demo_ignores_the_environment_and_leaves_nothing(monkeypatch, tmp_path, providers):
    twilio, sendgrid = providers
    real = {"SPILLWIRE_DATA_DIR": str(tmp_path), "DATABASE_URL": "none", "SPILLWIRE_TOWN": "none"}
    for name, value in (twilio.environ | sendgrid.environ | real).items():
        monkeypatch.setenv(name, value)
    with open_demo(8000) as demo:
        assert "Fryer oil" in Visitor(demo).press("Fryer oil").says("#story")
    assert not (twilio.texts or twilio.calls or sendgrid.emails or list(tmp_path.iterdir()))
    assert not demo.worker.installation.settings.data_dir.exists()


@pytest.mark.slow
def test_every_demo_route_declares_its_callers_and_none_exists_under_serve(visitor, town):
    app = visitor.demo.app
    added = set(app.view_functions) - set(town.app.view_functions)
    assert added == {name for name in app.view_functions if name.startswith("demo.")} != set()
    assert all(callers_of(app.view_functions[name]) for name in added)
    assert town.client.get("/demo").status_code == 404
    assert town.client.post("/demo/sign-in").status_code == 404
    assert "nobody real" not in town.client.get("/report").text
    assert town.rows("SELECT * FROM users") == []


@pytest.mark.slow
def test_every_page_says_that_nobody_real_is_told(visitor):
    for path in ("/demo", "/report", "/login", "/no-such-page"):
        assert "nobody real is being told" in visitor.client.get(path).text
    visitor.press("DPW’s board")
    assert_says(visitor.says("body"), "nobody real is being told", "dpw@example.org", "Overdue")
    assert visitor.page.select(".alert-danger") == []


@pytest.mark.slow
def test_fryer_oil_alerts_everyone_and_only_the_silent_body_escalates(visitor):
    visitor.press("Fryer oil")
    assert visitor.says("#clock") == "Tue Apr 13, 2027, 11:00 PM"
    assert "Phone dispatch now" in visitor.phone(PAT)
    for body in (FIRE, POLICE, DPW, SELECT_BOARD):
        assert "HAZARDOUS" in visitor.phone(body).upper()
    assert "Press 1" not in visitor.phone(SELECT_BOARD)
    assert visitor.says(".told").count("Delivered") >= 4

    visitor.press("Reply ACK", card(FIRE)).press("Press 1", f"{card(POLICE)} .handset > ul")
    assert visitor.says(".told").count("Acknowledged") == 2
    assert "Pressed 1" in visitor.phone(POLICE)

    visitor.press("5 minutes")
    assert "11:05 PM" in visitor.phone(DPW_BACKUP)
    assert visitor.phone("0111") == visitor.phone("0113") == ""


@pytest.mark.slow
def test_mud_on_a_friday_waits_out_the_holiday_and_spares_the_police(visitor):
    visitor.press("Mud on a Friday")
    assert visitor.says("#clock") == "Fri Apr 16, 2027, 2:30 PM"
    assert visitor.inbox(FIRE) == ""
    visitor.press("Next business morning")
    for body in (FIRE, SELECT_BOARD):
        assert_says(visitor.inbox(body), "Tue Apr 20, 8:00 AM", "Mud washed")
    assert visitor.phone(POLICE) == visitor.inbox(POLICE) == ""
    assert "Tue Apr 20, 7:30 AM" in visitor.says(f"{card(DPW)} .inbox"), "No digest came."


@pytest.mark.slow
def test_an_overdue_confirmation_is_chased_and_its_pdf_reaches_three_inboxes(visitor):
    visitor.press("overdue confirmation")
    for day in ("Thu Apr 15", "Fri Apr 16", "Tue Apr 20"):
        assert f"{day}, 9:00 AM" in visitor.phone(TERRY)
    assert "overdue" in visitor.inbox(DPW).lower()
    assert visitor.says(f"{card(DPW_BACKUP)} li") == ""

    link = visitor.page.select_one(f"{card(TERRY)} .bubble a")["href"]
    visitor.post(f"{link}/confirm", description="Diesel", actions_taken="Pads", signed_by="Terry")
    visitor.demo.worker.tick()
    visitor.open("/demo")
    for body in (DPW, CHIEF, SELECT_BOARD):
        pdf = visitor.page.select_one(f"{card(body)} .inbox > ul > li > a")["href"]
        assert visitor.client.get(pdf).data.startswith(b"%PDF")


@pytest.mark.slow
def test_scenes_play_in_any_order_beside_the_background_worker_and_repeat_no_message(visitor):
    visitor.demo.worker.start()
    times = [visitor.installation.clock.now()]
    for label in (
        "overdue confirmation",
        "Fryer oil",
        "Mud on",
        "Fryer oil",
        "overdue confirmation",
        "1 week",
    ):
        times.append(visitor.press(label).installation.clock.now())
    assert times == sorted(set(times))
    assert times[-1] - times[-2] == timedelta(weeks=1)
    with visitor.installation.reading() as tx:
        repeated = "SELECT message_id FROM sandbox_items GROUP BY 1 HAVING count(message_id) > 1"
        assert tx.session.connection().exec_driver_sql(repeated).all() == []


@pytest.mark.slow
def test_a_text_from_any_phone_is_answered_and_stays_text(visitor):
    typed = "<b>diesel</b> 🛢️ in the drain, see http://example.org/x"
    visitor.post("/demo/texts", phone="(978) 555-0177", body=typed)
    assert_says(visitor.phone("0177"), typed, "has your report")
    assert visitor.page.select_one(".composer [name=phone]")["value"] == "978-555-0177"
    assert visitor.page.select(".person b") == []
    assert all(link["href"].startswith("/") for link in visitor.page.select(".person a"))


@pytest.mark.slow
def test_bad_input_is_explained_and_keeps_what_was_typed(visitor):
    visitor.post("/demo/texts", 422, phone="12", body="diesel")
    assert "area code" in visitor.says(".composer")
    assert visitor.says(".composer textarea") == "diesel"
    for path in ("/demo/scenes/none", "/demo/clock/back", f"/demo/calls/{10**30}", "/demo/calls/0"):
        visitor.post(path, 404)
    visitor.post("/demo/sign-in", 404, role="viewer")


@pytest.mark.slow
def test_a_visitor_places_calls_that_the_line_or_a_person_takes(visitor):
    visitor.post("/demo/call", 422, phone="555")
    visitor.post("/demo/call", phone="978-555-0177").post("/demo/call", move="answer", words="2")
    assert "Línea de derrames" in visitor.says("#call")
    visitor.press("Nobody answers").post("/demo/call", move="answer", words="derrame de diesel")
    assert "HAZARDOUS" in visitor.phone(FIRE) and "Dónde" in visitor.says("#call")
    assert "/r/" in visitor.press("Hang up").phone("0177")

    visitor.post("/demo/call", phone="").press("Stay silent").press("They take it")
    assert "a withheld number" in visitor.phone(FIRE)
    visitor.press("Hang up").press("+5 minutes")
    assert "not logged" in visitor.phone(POLICE)
