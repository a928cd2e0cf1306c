"""Reporters, complainants and operators in their own language, and responders in English."""

import pytest

from service.core.languages import languages
from service.releases import reporter_messages
from service.releases.lookup import release_or_404
from tests.stories.releases.test_retention import ask, register, spill
from tests.support.languages import english_in, pages_of, pseudo_language, what_is_read, words_in
from tests.support.town import assert_says, link_in, on_both_databases
from workflows.common.text import TWO_SEGMENTS, septets, to_gsm

SPANISH = "Se derramaron 20 galones de diésel en el desagüe, en 12 Main St"
PORTUGUESE = "Vazou óleo do caminhão na rua, 12 Main St"


def browser_in(town, accepts):
    browser = town.browser()
    browser.client.environ_base["HTTP_ACCEPT_LANGUAGE"] = accepts
    return browser


def pdf_at(browser, ending):
    link = next(a for a in browser.page.select("a") if ending in a.get_text() + a["href"])
    return pages_of(browser.client.get(link["href"]).data)


@on_both_databases
def test_one_reporter_does_the_whole_job_in_spanish_by_text_and_reads_no_english(town):
    ana, read = town.reporter, []

    def says(words, *phrases):
        read.extend(replies := ana.text_for_replies(words))
        assert_says(" ".join(replies), *phrases)

    says(SPANISH, "R-2027-0001", "diésel, 20 gal, 12 Main St", "Bomberos", "MIO o VI")
    town.fire.expect_text("HAZARDOUS", "diesel, 20 gal", "12 Main St", "derramaron", "(Spanish)")
    assert "acknowledged for Fire" in town.fire.text("ACK")
    town.everyone_acknowledges()
    says("es mío", "consta como derrame suyo", "empresa")
    says("Harbor Fuel Co", "la empresa es Harbor Fuel Co")
    says("perdón, son 30 galones", "30 gal")
    says("estado", "peligroso", "Bomberos: recibo confirmado")
    town.advance(to="2027-03-05 12:00")
    reminders = [each.body for each in ana.texts()]
    assert_says(reminders[-1], "su confirmacion escrita", "CONFIRMAR")

    says("confirmar", "contenerlo")
    says("AYUDA", "911", "tiene su reporte R-2027-0001", "contenerlo")
    says("omitir", "necesita esta respuesta")
    says("Pusimos absorbente y limpiamos todo")
    says("Cambiamos la manguera")
    says("firmo mañana", "FIRMO y su nombre completo")
    says("sí", "no hay nada firmado")
    assert town.release()["confirmation"] is None
    says("CAMBIAR 1", "contenerlo")
    says("Tapamos el desagüe y limpiamos todo", "Tapamos el desagüe")
    says("Firmo Ana Núñez", "Recibimos su confirmacion", "Junta Municipal")

    release = town.release()
    assert (release["language"], release["gallons"]) == ("es", 30)
    assert release["confirmation"]["signed_by"] == "Ana Núñez"
    assert release["confirmation"]["actions_taken"] == "Tapamos el desagüe y limpiamos todo"
    assert septets(read[0]) <= TWO_SEGMENTS
    typed = "Main St Harbor Fuel Co"
    for text in (*read, *reminders):
        assert not english_in(text, "es", typed), text
        assert text == to_gsm(text), text

    town.advance(minutes=1)
    page = town.browser().open(link_in(" ".join(read)))
    assert not english_in(what_is_read(page.response.text), "es", typed)
    spanish, *_, english = pdf_at(page, "confirmation.pdf")
    assert_says(spanish, "Confirmación escrita de un derrame", "diésel", "30 galones")
    assert_says(english, "Written confirmation of a release", "diesel", "Ana Núñez", "Tapamos")
    for email in town.sendgrid.emails:
        assert not {"bomberos", "derrame", "confirmacion", "peligroso"} & words_in(email.text)


@pytest.mark.parametrize(("word", "reply"), [("AYUDA", "Llame ya al 911"), ("ajuda", "Ligue ja")])
def test_help_is_help_in_the_language_in_which_it_was_asked(town, word, reply):
    assert town.reporter.text(word).startswith(reply)
    assert town.rows("SELECT id FROM releases") == []


def test_a_short_or_mixed_or_english_text_does_not_flip_the_language(town):
    assert "Dónde es".replace("ó", "o") in town.reporter.text("hay un derrame de gasolina")
    for words in ("behind the truck on Main Street", "5 gal", "MINE", "STATUS"):
        assert "R-2027-0001" in town.reporter.text(words)
        assert town.release()["language"] == "es"
    assert "in English" in town.reporter.text("English please")
    town.reporter.text("hay mucho aceite en la calle también")
    assert town.release()["language"] == "en"


def test_a_text_too_short_to_tell_is_offered_the_choice_and_then_told_again(town):
    assert_says(town.reporter.text("gasolina"), "has your report", "ESPAÑOL", "PORTUGUES")
    assert_says(town.reporter.text("português"), "central de emergencia", "Bombeiros", "Onde é?")
    assert town.release()["language"] == "pt"
    assert town.release()["location"] is None
    assert "ESPAÑOL" not in town.stranger("0177").text("diesel 12 Main St")


def test_a_choice_made_before_any_report_holds_for_it(town):
    assert "Para reportar un derrame" in town.reporter.text("Español")
    town.advance(days=3)
    assert "tiene su reporte" in town.reporter.text("oil is leaking from the truck")


def test_plain_answers_are_read_in_the_language(town):
    town.reporter.text(PORTUGUESE)
    assert "um pouco" in town.reporter.text("um pouco")
    town.reporter.text("é meu")
    assert "residencia" in town.reporter.text("na minha casa")
    assert town.reporter.text("valeu") == ""
    release = town.release()
    assert (release["amount"], release["facility"]["type"]) == ("a little", "residential")


def test_opting_out_in_another_language_is_honoured_though_twilio_knows_nothing_of_it(town):
    town.reporter.text(PORTUGUESE)
    town.everyone_acknowledges()
    town.reporter.text("cancelar")
    town.reporter.expect_text("Nada mudou", "continua valendo")
    assert "deixa de enviar" in town.reporter.text("PARAR")
    town.catch_up()
    town.advance(to="2027-03-05 12:00")
    assert town.reporter.texts() == []
    town.reporter.text("começar")
    town.reporter.expect_text("volta a enviar")


def test_an_urgent_reply_that_is_late_says_so_in_its_own_language(town):
    town.report(SPANISH)
    town.catch_up()
    with town.installation.writing() as tx:
        release = release_or_404(tx, "R-2027-0001")
        reporter_messages.write(tx, release, "lead_silent", release.correspondents, at_once=True)
    town.set_time("2027-03-02 10:30")
    town.work()
    (late,) = (text.body for text in town.reporter.texts() if "RETRASO" in text.body)
    assert late.startswith("CON RETRASO, de hace 30 minutos") and not english_in(late, "es")


def test_the_api_takes_a_language_or_reads_it_and_advises_in_english(town):
    assert town.report(SPANISH)["language"] == "es"
    town.reporter.expect_text("tiene su reporte")
    given = town.report(language="pt")
    assert (given["language"], given["advice"][:14]) == ("pt", "Phone dispatch")
    assert town.report()["language"] == "en"
    refused = town.api("POST", "/releases", {"description": "oil", "language": "tlh"}, status=422)
    assert "language" in refused["errors"]["json"]


def test_a_page_takes_its_language_from_a_choice_then_the_record_then_the_browser(town):
    browser = browser_in(town, "fr, pt-PT;q=0.8, en;q=0.5").open("/report")
    assert browser.page.html["lang"] == "pt-BR"
    assert "Conte o que aconteceu" in browser.submit("Enviar", 422).text
    browser.submit(
        "Enviar", description="diesel", reporter_phone=town.reporter.phone, wants_texts="yes"
    )
    link = link_in(town.reporter.expect_text("recebeu seu relato").body)
    town.fire.expect_text("HAZARDOUS spill", "Mar 2 10:00 AM")

    other = browser_in(town, "en-US").open(link)
    assert other.page.html["lang"] == "pt-BR"
    other.open(f"{link}?lang=es")
    assert town.release()["language"] == "pt"
    other.submit("Escríbanme en español")
    assert town.release()["language"] == "es"
    assert other.open("/no-such-page", 404).page.h1.text == "Página no encontrada"
    assert other.open(link_in(town.fire.emails()[0].text)).page.html["lang"] == "en"
    assert other.open("/staff").page.html["lang"] == "en"


def test_what_a_spanish_reporter_changes_is_flagged_for_staff_in_english(town):
    town.reporter.text(SPANISH)
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Ana Núñez"})
    town.reporter.text("en realidad son 300 galones")
    town.work()
    (flag,) = town.release()["flags"]
    assert not {"galones", "cuanto"} & words_in(flag["message"].replace("300 galones", ""))


def test_an_english_browser_does_not_outweigh_spanish_words(town):
    assert town.fill_in_form(SPANISH).page.html["lang"] == "es-US"


def test_a_party_whom_staff_name_is_not_written_to_in_a_witnesss_language(town):
    party = town.stranger("0188")
    town.report(SPANISH, reporter={"phone": town.reporter.phone, "responsible": False})
    desk = town.staff("/staff/releases/R-2027-0001")
    assert "Spanish" in desk.text
    desk.submit("Name them", name="Harbor Fuel", email=party.email)
    link = link_in(party.expect_email("has recorded you as responsible").text)
    page = browser_in(town, "pt").open(link).submit("Escrevam para mim")
    assert (page.page.html["lang"], town.release()["language"]) == ("pt-BR", "es")
    town.advance(to="2027-03-05 12:00")
    assert "por escrito" in party.emails()[-1].subject


def test_an_operator_chooses_a_language_and_the_audits_reminders_keep_to_it(town):
    operator = town.stranger("0160")
    spill(town, register(town, person=operator))
    ask(town)
    page = town.browser().open(link_in(operator.emails()[0].text) + "?lang=pt")
    page.submit("Escrevam para mim")
    town.advance(days=21)
    assert "registros de derramamento" in operator.emails()[-1].subject


def test_the_poster_has_a_page_for_each_language(town):
    desk = town.staff(f"/staff/facilities/{register(town)}")
    pages = pdf_at(desk, "poster")
    assert [page.split()[0] for page in pages] == ["SPILL?", "¿DERRAME?", "VAZAMENTO?"]


@pytest.mark.slow
def test_no_public_page_message_or_paper_has_a_word_that_was_never_marked(town, monkeypatch):
    monkeypatch.setitem(languages(), "xx", pseudo_language())
    read, operator, browser = {}, town.stranger("0160"), browser_in(town, "xx")
    facility = register(town, "Xx", operator)

    def look(status=200, url=None, **typed):
        browser.posted = url, typed
        browser.post_again(status) if typed else browser.open(url, status)
        read[f"{len(read)} {url[-20:]}"] = what_is_read(browser.response.text)

    for path in ("/report", "/complain", "/operator", "/texting"):
        look(url=path)
    look(404, "/r/nothing")
    look(404, "/operator/r/nothing")
    look(422, "/report", description="", reporter_phone="5")
    look(422, "/complain", description="", phone="5", email="x", timing="x")
    look(422, "/operator", email="x")
    look(url="/complain", description="xx", email=town.reporter.email)
    mine = {"reporter_phone": town.reporter.phone, "reporter_email": town.reporter.email}
    look(url="/report", description="diesel", amount="20", wants_texts="yes", **mine)
    own = browser.url
    look(url=f"{link_in(town.reporter.texts()[0].body)}/not-me")
    for words in (
        "STATUS",
        "MINE",
        "12 Main St",
        "Xx",
        "help!",
        "who?",
        "CONFIRM",
        "SKIP",
        "LATER",
    ):
        read[words] = town.reporter.text(words)
    town.advance(to="2027-03-09 12:00")
    look(url=own)
    for url in {a["href"].partition("#")[0] for a in browser.page.select(f"a[href^='{own}/']")}:
        if ".pdf" not in url:
            look(url=url)
    for words in ("CONFIRM", "xx xx", "xx xx", "SIGN Xx Xx", "PREVENTION xx"):
        read[f"then {words}"] = town.reporter.text(words)
    town.advance(minutes=1)
    look(url=own)
    read["confirmation"] = pdf_at(browser, "confirmation.pdf")[0]

    spill(town, facility)
    look(url="/operator", email=operator.email)
    look(url=link_in(operator.emails()[0].text))
    town.staff("/staff/releases/R-2027-0002").submit("Ask the operator to attest")
    look(url=(attest := link_in(operator.emails()[0].text)))
    look(422, attest, signed_by="")
    first = [e for e in town.sendgrid.emails if e.to == town.reporter.email]
    read |= {f"mail {n}": f"{each.subject} {each.text}" for n, each in enumerate(first)}
    texts = [t for t in town.twilio.texts if t.to == town.reporter.phone and "0002" not in t.body]
    read |= {f"text {n}": each.body for n, each in enumerate(texts)}

    typed = "xx diesel main st gal who rockport spillwire cmr cfr english"
    left = {where: words_in(text) - words_in(typed) for where, text in read.items()}
    assert not any(left.values()), str({where: words for where, words in left.items() if words})
