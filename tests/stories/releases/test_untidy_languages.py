"""Spanish and Portuguese as people type them, and English that only looks like either."""

import pytest

from service.core.languages import written_in
from service.releases.lookup import release_or_404
from service.releases.updates import Details, add_details
from tests.support.town import assert_says
from workflows.triage import triage

SPANISH = "se boto el disel como 15 galones en 12 Main St"
PORTUGUESE = "vazou oleo do barco uns 40 litro"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Joao da Silva", "joao da Silva"])
def test_a_name_with_da_in_it_signs_and_moves_no_spill(town, name):
    says = town.reporter.text
    says(PORTUGUESE)
    says("la no fim do pier")
    assert "derramamento seu" in says("eh meu sim")
    says("confirma")
    assert "outro derramamento" not in says("botei pano e fechei o registro")
    says("troquei a mangueira")
    assert "Nada foi assinado" in says("Joao da Silva")
    assert "Nada foi assinado" in says("Firma Pesca Silva")
    says(f"assinado {name}")
    release = town.release()
    assert release["location"] == "la no fim do pier"
    assert release["confirmation"]["signed_by"] == name


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("gas on dock, boat Nossa Senhora da Boa Viagem", None),
        ("vazou diesel do Mercado Central", "do Mercado Central"),
        ("diesel spill at Casa del Sol", "Casa del Sol"),
        ("tem oleo na rua main 12", "rua main 12"),
        ("hay aceite en la calle como 12", None),
    ],
)
def test_part_of_a_name_is_no_place(text, place):
    assert triage(text).place == place


@pytest.mark.parametrize(
    ("words", "gallons"),
    [
        ("no perdon eran 25 no 15", 25),
        ("eran 10, no 15", 10),
        ("desculpa, foram 8", 8),
        ("25 not 15", 25),
        ("ya viene alguien", 15),
    ],
)
@pytest.mark.slow
def test_a_correction_or_a_sentence_is_not_taken_for_the_company(town, words, gallons):
    town.reporter.text(SPANISH)
    assert "empresa" in town.reporter.text("si es mio")
    town.reporter.text(words)
    release = town.release()
    assert release["gallons"] == gallons
    assert not (release["facility"] or {}).get("name")


@pytest.mark.parametrize("first", ["oil leak 5 gal", "diesel 5 gal"])
@pytest.mark.slow
def test_names_and_quotations_leave_an_english_reporter_in_english(town, first):
    town.reporter.text(first)
    for words in (
        "Rua da Praia",
        "mine",
        "El Pescador del Norte y Hijos",
        "guy said 'se me cayo el aceite en la calle' then left",
    ):
        town.reporter.text(words)
        assert town.release()["language"] == "en", words


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("diesel spill at Casa de la Playa, Via del Mar", "en"),
        ("HAY ACEITE EN LA CALLE", "es"),
        ("Hay Aceite En La Calle", "es"),
        ("Derrame de Gasolina", "es"),
    ],
)
def test_a_name_does_not_choose_the_language_but_capitals_alone_make_no_name(text, code):
    assert written_in(text) == code


@pytest.mark.parametrize(
    ("first", "then", "code"),
    [
        ("oil leak 5 gal", "no hablo ingles", "es"),
        ("oil leak 5 gal", "nao falo ingles", "pt"),
        ("oil leak 5 gal", "hay mucho aceite en la calle", "es"),
        ("oil leak 5 gal", "rua da praia", "en"),
        ("diesel 5 gal", "nao fui eu", "pt"),
        (SPANISH, "cerca da praia", "es"),
    ],
)
@pytest.mark.slow
def test_it_takes_more_to_change_a_known_language_than_a_guessed_one(town, first, then, code):
    town.reporter.text(first)
    town.reporter.text(then)
    assert town.release()["language"] == code


def test_a_text_in_two_languages_is_offered_the_choice(town):
    assert "PORTUGUES" in town.reporter.text("tem um leak de oil no basement 14 school st")


@pytest.mark.parametrize(
    ("first", "words", "reply"),
    [
        (SPANISH, "no me manden mas mensajes por favor", "deja de enviarle"),
        (PORTUGUESE, "nao me mande mais mensagem", "deixa de enviar"),
    ],
)
def test_a_plain_request_stops_the_texts_in_the_same_language(town, first, words, reply):
    town.reporter.text(first)
    assert reply in town.reporter.text(words)


def test_a_forms_errors_are_in_the_records_language_and_not_the_browsers(town):
    page = town.fill_in_form(PORTUGUESE).follow("Confirmar por escrito").submit("Assinar", 422)
    assert "Diga o que foi feito" in page.text
    assert "Say what was done" not in page.text


def test_a_text_that_is_sent_again_keeps_its_language(town):
    town.report(SPANISH)
    town.receipt(town.reporter.texts()[0], "undelivered", "30003")
    again = town.rows("SELECT language FROM messages WHERE round LIKE '%/again'")
    assert again == [("es",)]


def test_a_late_addition_says_so_in_the_readers_language(town):
    page = town.fill_in_form(SPANISH)
    with town.installation.writing() as tx:
        late = Details(reached_water=True, sent_at=tx.now)
        add_details(tx, release_or_404(tx, "R-2027-0001"), late, "the reporter")
    assert_says(page.open(page.url).text, "(Nos llegó con retraso.) Ha llegado a un desagüe")
    assert "LATE" not in page.text
    assert "(LATE, sent" in town.staff("/staff/releases/R-2027-0001").text
