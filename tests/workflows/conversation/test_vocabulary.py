"""Keywords and plain answers in Spanish and Portuguese."""

from datetime import date

import pytest

from service.core.languages import speaking
from service.releases.inbound_sms.languages import chosen_by, gloss, parse_reply
from workflows.conversation.keywords import Command
from workflows.conversation.release_day import day_said

SAID = {
    Command.HELP: (
        "AYUDA",
        "¡ayuda por favor!",
        "Ayúdenme",
        "ayuda, no entiendo",
        "AJUDA",
        "nao entendi",
    ),
    Command.STOP: ("PARAR", "alto", "Sair.", "cancelar"),
    Command.STATUS: (
        "ESTADO",
        "estado 12",
        "¿Cuál es el estado?",
        "SITUACAO",
        "situação",
        "status",
    ),
    Command.MINE: ("MIO", "es mío", "Sí, es mio", "É MEU", "e meu", "MINE"),
    Command.SAW: ("VI", "solo lo vi", "só vi", "so vi, obrigado"),
    Command.CONFIRM: ("CONFIRMAR", "confirmar 3", "quiero confirmar", "CONFIRM"),
    Command.SKIP: ("OMITIR", "pular"),
    Command.CHANGE: ("CAMBIAR 1", "mudar 2", "atras"),
    Command.LATER: ("LUEGO", "más tarde", "depois"),
    Command.WRONG_NUMBER: ("NUMERO EQUIVOCADO", "número errado"),
    Command.PREVENTION: ("PREVENCION cambiamos la manguera", "Prevenção: trocamos a mangueira"),
    Command.SPILL: ("DERRAME", "vazamento de óleo"),
    None: (
        *("vi un camión perdiendo aceite", "ayuda hay gasolina en la calle", "alto como 2 pies"),
        *("luego pusimos arena", "meu tanque furou", "estado de la calle: mojada", "no firmo"),
        *("vinegar", "parent called", "altogether 5 gal"),
    ),
}


@pytest.mark.parametrize("command", SAID)
def test_keywords_work_in_each_language_with_accents_or_none(command):
    assert {text: parse_reply(text).command for text in SAID[command]} == dict.fromkeys(
        SAID[command], command
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("FIRMO José de la Peña", "José de la Peña"),
        ("firmo: María Núñez, gracias", "María Núñez"),
        ("Assino João da Conceição", "João da Conceição"),
        ("SIGN Inês Ávila", "Inês Ávila"),
        *((text, "") for text in ("FIRMO", "firmo mañana", "Firmo Manana", "assino amanhã")),
        *((text, "") for text in ("FIRMO y su nombre completo", "SIGN después", "firmo si es así")),
    ],
)
def test_only_a_name_signs(text, name):
    reply = parse_reply(text)
    assert (reply.command, reply.rest) == (Command.SIGN, name)


@pytest.mark.parametrize(
    ("code", "text", "day"),
    [
        ("es", "HOY", 10),
        ("es", "fue ayer por la tarde", 9),
        ("es", "antier", 8),
        ("es", "hace 3 días", 7),
        ("es", "el sabado", 6),
        ("es", "5 de marzo", 5),
        ("pt", "ontem à noite", 9),
        ("pt", "na segunda", 8),
        ("pt", "sexta-feira", 5),
        ("pt", "dia 4 de marco", 4),
        ("pt", "2/3", 2),
        ("es", "llenamos el tanque el lunes", None),
    ],
)
def test_a_day_is_read_in_the_language(code, text, day):
    with speaking(code):
        english = gloss(text, parse_reply(text))
    assert day_said(english, date(2027, 3, 10)) == (day and date(2027, 3, day))


@pytest.mark.parametrize(
    ("code", "text", "english"),
    [
        ("es", "unos 20", "20"),
        ("pt", "uns 2,5", "2.5"),
        ("pt", "1.000", "1000"),
        ("es", "1,000", "1,000"),
    ],
)
def test_a_figure_is_read_as_its_language_writes_it(code, text, english):
    with speaking(code):
        assert gloss(text, parse_reply(text)) == english


def test_a_language_is_chosen_by_its_name_alone():
    said = {
        "ESPAÑOL": "es",
        "en espanol por favor": "es",
        "Portugues": "pt",
        "English please": "en",
    }
    said |= dict.fromkeys(("Spanish moss in the drain", "no hablo español", "Portuguese Club"))
    assert {text: chosen_by(text) for text in said} == said
