"""The sample texts are model-written."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from workflows.conversation.state_calls import Act, read_said

NOW = datetime(2027, 3, 2, 14, 30, tzinfo=ZoneInfo("America/New_York"))
RTN = "3-0012345"


def said(text):
    return read_said(text, "MassDEP", NOW)


@pytest.mark.parametrize(
    "text",
    [
        *("called DEP", "I called MassDEP", "Just got off the phone with Mass DEP", "DEP CALLED"),
        *("we've already notified the D.E.P.", "DEP has been notified", "spoke with dep, thanks"),
        *("called 911 and DEP", "Reported it to MassDEP", "called DEP, no RTN yet", "DEP called."),
        *("It's not in the drain and I called DEP", "have called DEP", "MassDEP call made"),
        *("Talked to Jim at DEP", "made the call to DEP", "gave DEP a call", "talked w/ DEP"),
        *("ya llamé al DEP", "Ya llame a MassDEP", "hablamos con el DEP", "Sí, ya avisé al DEP"),
        *("já liguei para o DEP", "Liguei pro MassDEP", "falei com o DEP", "DEP avisado"),
    ],
)
def test_a_plain_statement_is_a_call(text):
    assert (said(text).act, said(text).number, said(text).at) == (Act.CALLED, "", None)


@pytest.mark.parametrize(
    "text",
    [
        *("Called DEP, RTN 3-0012345", "RTN 3-0012345", "rtn#3-0012345", "DEP 3-0012345", RTN),
        *("DEP tracking number is 3-0012345", "called dep they gave me 3-0012345", "RTN 3 0012345"),
        *("RTN is 3-0012345 not 3-0012346", "not RTN 3-0012346, RTN 3-0012345", "RTN3-0012345"),
        *("llamé al DEP, número de seguimiento 3-0012345", "liguei pro DEP, protocolo 3-0012345"),
        "called the state, tracking number 3-0012345",
        "called DEP, on hold for ages but got RTN 3-0012345",
        "NRC tracking number 1234567. Called DEP, RTN 3-0012345",
    ],
)
def test_the_tracking_number_is_read(text):
    assert (said(text).act, said(text).number, said(text).at) == (Act.CALLED, RTN, None)


@pytest.mark.parametrize(
    "text",
    [
        *("should I call DEP?", "haven't called DEP yet", "havent called dep", "called DEP?"),
        *("Haven’t called DEP", "will call DEP", "calling DEP now", "has anyone called DEP"),
        *("did you get DEP notified", "I think my boss called DEP", "nobody called DEP", "DEP"),
        *("called DEP, no answer", "called DEP and left a message", "DEP called me", "RTN?"),
        "called DEP but they said call back",
        *("tried calling DEP", "I was told to call DEP", "DEP not called", "called 911 not DEP"),
        *(
            "what is an RTN",
            "is the RTN 3-0012345?",
            "once I've called DEP I'll text",
            "no RTN yet",
        ),
        *(
            "I should have called DEP",
            "was DEP notified",
            "DEP will be notified",
            "DEP called back",
        ),
        *("DEP called, they are coming", "he says he called DEP", "RTN 3-0012345 is wrong"),
        *("no he llamado al DEP", "todavía no llamé al DEP", "¿llamo al DEP", "me llamó el DEP"),
        *("por favor llame al DEP", "llamé al DEP pero no contestan", "ainda não liguei pro DEP"),
        *("devo ligar para o DEP?", "liguei pro DEP e ninguém atendeu", "called DEP: not yet"),
        *("haven't filed the DEP form", "DEP sent me the form", "DEP emailed a form"),
        *("will the DEP form be sent", "no envié el formulario al DEP", "DEP is wrong about this"),
    ],
)
def test_nothing_is_recorded_on_a_guess(text):
    assert (said(text).act, said(text).rest[:4]) == (Act.UNSURE, text[:4])


@pytest.mark.parametrize(
    "text", ["called the fire dep", "told dep chief Ames", "it is deep", "called the depot", "3-4"]
)
def test_other_words_are_not_about_the_state(text):
    assert said(text) is None


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("called DEP at 11:15", "02 11:15"),
        ("called DEP, 10:15am", "02 10:15"),
        ("called DEP. It was at 10:15", "02 10:15"),
        ("called DEP at 2", "02 14:00"),
        ("called DEP at 1:05 p.m., RTN 3-0012345", "02 13:05"),
        ("DEP called 0915 am", "02 09:15"),
        ("called DEP 20 min ago", "02 14:10"),
        ("called DEP an hour ago", "02 13:30"),
        ("MassDEP CALLED YESTERDAY 3:15 PM", "01 15:15"),
        ("llamé al DEP ayer a las 4 de la tarde", "01 16:00"),
        ("llamé al DEP hace 10 minutos", "02 14:20"),
        ("liguei pro DEP às 13h20", "02 13:20"),
        ("it spilled at 9:00 and I called DEP", None),
        ("called DEP about 20 gallons at 12 Main St", None),
    ],
)
def test_the_time_of_the_call_is_read_and_no_other(text, at):
    found = said(text)
    assert (found.at and f"{found.at:%d %H:%M}", found.lacks_time) == (at, False)


@pytest.mark.parametrize("when", ["yesterday", "on Monday", "3 days ago", "at 5pm", "ontem", "3/1"])
def test_an_unclear_time_is_not_taken_for_now(when):
    assert said(f"called DEP {when}").lacks_time


@pytest.mark.parametrize(
    "text",
    [
        *(
            "MassDEP FORM FILED",
            "sent the form to DEP",
            "filed the RNF",
            "DEP form submitted today",
        ),
        *(
            "ya envié el formulario al DEP",
            "MassDEP FORMULARIO ENVIADO",
            "enviei o formulário ao DEP",
        ),
    ],
)
def test_a_filed_form_is_read(text):
    assert (said(text).act, said(text).says_more) == (Act.FILED, False)


def test_the_other_words_are_left_to_be_heard():
    found = said("Called DEP at 2:10, RTN 3-0012345. It's 80 gallons now")
    assert (found.rest, found.says_more) == ("It's 80 gallons now", True)
    assert not said("ok I just called DEP, they gave me RTN 3-0012345, thanks").says_more


def test_another_towns_agency_goes_by_its_own_name():
    assert read_said("called the state spill line", "State Spill Line", NOW).act is Act.CALLED
    assert read_said("called DEP", "State Spill Line", NOW) is None
