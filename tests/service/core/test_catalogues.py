"""Every public sentence is marked, and every catalogue has it right."""

import re
import shutil
from datetime import UTC, datetime
from fnmatch import fnmatch

import jinja2
import pytest
from click.testing import CliRunner
from jinja2 import nodes

from service.app import catalogues
from service.app.cli import spillwire
from service.core import languages
from service.core.glossary import TEMPLATES, phrases, say
from service.core.languages import as_text_message, speaking, written_in
from service.core.rendering import filters
from service.core.settings import load_town
from workflows.common.text import to_gsm
from workflows.triage import triage
from workflows.triage.catalogue import catalogue

CODES = ("es", "pt")
#: Words for staff or responders, in a file or a macro that the public reads too.
FOR_STAFF = {
    "releases/pages/release_parts.html": ("-", "facts", "agency_calls"),
    "releases/pages/reporter/revoked.html": ("-",),
}
#: The same in any language.
NAMES = re.compile(
    r"Spillwire|doctype html|\bgal\b|\blb\b|not-me|https://|multipart/form-data|Re:|&\w+;"
)


@pytest.fixture(scope="module")
def wanted():
    towns = map(load_town, ("rockport", "juniper_ford"))
    return {(each.context, each.id) for each in catalogues.public_wording(towns) if each.id}


@pytest.mark.parametrize("code", CODES)
def test_a_catalogue_has_every_public_sentence_and_no_other(code, wanted):
    """`spillwire language CODE` brings it into step."""
    translated = set(languages.languages()[code].translations)
    missing, stale = wanted - translated, translated - wanted
    assert (missing, stale) == (set(), set())


@pytest.mark.parametrize("code", CODES)
def test_a_translation_keeps_its_markup_and_is_not_just_the_english(code):
    for (context, english), words in languages.languages()[code].translations.items():
        assert sorted(re.findall(r"<[^>]*>", words)) == sorted(re.findall(r"<[^>]*>", english))
        # It may stand in an attribute.
        assert '"' in english or '"' not in words or "{" in words, words
        is_sentence = len(re.findall(r"(?<![(\w])[a-z]{3,} ", english)) > 2
        assert words != english or not is_sentence, english
        if "." not in (context or "") and "{" not in english:
            numbers = (set(re.findall(r"\b911\b|\d{3}-\d{4}", each)) for each in (english, words))
            assert next(numbers) == next(numbers), words


@pytest.mark.parametrize("code", CODES)
def test_a_sentence_names_only_keywords_that_work(code):
    language = languages.languages()[code]
    for name, keyword in languages.english_settings().items():
        if name.startswith("keywords.") and keyword.isupper() and keyword not in ("STOP", "START"):
            for (context, english), words in language.translations.items():
                if not context and re.search(
                    rf"(?:eply|text|write|or) (?:<strong>)?{keyword}\b", english
                ):
                    assert any(to_gsm(each) in to_gsm(words) for each in language.words(name)), (
                        words
                    )


def test_every_name_in_the_list_of_public_sentences_is_in_the_glossary():
    names = [".".join(key) for key in phrases()]
    for line in (languages.CATALOGUES / "public_sentences.txt").read_text().splitlines():
        assert line.startswith("#") or any(fnmatch(name, line) for name in names), line


def test_a_template_that_is_translated_has_no_words_left_unmarked():
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.i18n"])
    unmarked = {}
    for path in (*TEMPLATES.rglob("*.html"), *TEMPLATES.rglob("*.txt")):
        name, source = path.relative_to(TEMPLATES).as_posix(), path.read_text()
        if "_(" not in source and "gettext(" not in source:
            continue
        body = environment.parse(source).body
        parts = {each.name: [each] for each in body if isinstance(each, nodes.Macro)}
        parts["-"] = [each for each in body if not isinstance(each, nodes.Macro)]
        for part, held in parts.items():
            found = list(_strings(nodes.Template(held)))
            if None in found and part not in FOR_STAFF.get(name, ()):
                data = "\0".join(each for kind, each in filter(None, found) if kind == "data")
                words = re.findall(r"[A-Za-z]{2,}", NAMES.sub("", re.sub(r"<[^>]*>", "", data)))
                words += [
                    each
                    for kind, each in filter(None, found)
                    if kind == "literal" and re.match(r"\W*[A-Z][a-z]+\b(?![.:]\w)", each)
                ]
                unmarked |= {f"{name} {part}": words} if words else {}
    assert not unmarked, str(unmarked)


def _strings(node):
    """None for each marked one."""
    marks = ("_", "N_", "gettext", "ngettext", "pgettext")
    if isinstance(node, nodes.Call) and getattr(node.node, "name", "") in marks:
        yield None
    elif isinstance(node, nodes.TemplateData):
        yield "data", node.data
    elif isinstance(node, nodes.Const) and isinstance(node.value, str):
        yield "literal", node.value
    else:
        for child in node.iter_child_nodes():
            yield from _strings(child)


@pytest.mark.parametrize(
    ("code", "moment", "number", "bodies"),
    [
        ("en", "Tue Mar 2, 2027, 3:05 PM", "1,500.5", "Fire, Police and DPW"),
        ("es", "martes 2 de marzo de 2027, 15:05", "1,500.5", "Bomberos, Policía y Obras Públicas"),
        ("pt", "ter. 2/mar./2027, 15:05", "1.500,5", "Bombeiros, Polícia e Obras Públicas"),
    ],
)
def test_dates_numbers_and_names_follow_the_language(code, moment, number, bodies):
    written = filters(load_town("rockport"))
    with speaking(code):
        at = written["moment"](datetime(2027, 3, 2, 20, 5, tzinfo=UTC))
        assert "".join(at.split()) == "".join(moment.split())
        assert written["number"](1500.5) == number
        assert written["bodies"](["fire", "police", "dpw"]) == bodies


def test_a_sentence_for_staff_is_english_throughout_whatever_is_current():
    with speaking("pt"):
        assert say("facility_pages.matched_all", count=1200) == "Reports matched: 1,200."


@pytest.mark.parametrize(
    ("code", "words", "sent"),
    [
        (
            "es",
            "Sí, está aquí. ¿Quién lo reportó este año?",
            "Si, esta aqui. ¿Quién lo reporto este año?",
        ),
        (
            "pt",
            "Não faça isso: a situação é grave e está pior",
            "Nao faca isso: a situacao é grave e esta pior",
        ),
    ],
)
def test_a_text_stays_in_gsm_and_gets_no_wrong_accent(code, words, sent):
    with speaking(code):
        assert as_text_message(words) == sent == to_gsm(sent)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("se derramaron 20 galones de diesel en la calle", "es"),
        ("derrame de gasolina", "es"),
        ("Hay aceite en el agua cerca del muelle", "es"),
        ("vazamento de óleo na rua", "pt"),
        ("tem gasolina no bueiro perto da minha casa", "pt"),
        ("oil is leaking from the truck", "en"),
        ("gasolina", None),
        ("diesel 12 Main St", None),
        ("diesel spill at La Casa del Sol", "en"),
        ("", None),
    ],
)
def test_only_words_that_leave_no_doubt_name_a_language(text, code):
    assert written_in(text) == code


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("settings.toml", "public_sentences.txt"):
        shutil.copy(languages.CATALOGUES / name, tmp_path)
    languages.languages()
    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)
    return tmp_path


@pytest.mark.slow
def test_a_town_adds_a_language_by_adding_one_catalogue(folder, town, monkeypatch):
    assert "entries left" in CliRunner().invoke(spillwire, ["language", "fr"]).output
    french = {
        ("language.name", "English"): "Français",
        ("keywords.help", "HELP"): "AIDE",
        (None, "Call 911 now if anyone is in danger."): "Appelez le 911 en cas de danger.",
    }
    catalogues.write_catalogue(folder / "fr.po", catalogues.public_wording([]), french)
    CliRunner().invoke(spillwire, ["language", "fr"])
    monkeypatch.setitem(languages.languages(), "fr", languages.read_catalogue(folder / "fr.po"))

    assert town.reporter.text("aide !").startswith("Appelez le 911")
    assert town.browser().open("/complain").follow("Français").page.html["lang"] == "fr"


@pytest.mark.parametrize(
    "entry",
    [
        'msgid "By %(day)s"\nmsgstr "Avant %(jour)s"',
        'msgid "All of it"\nmsgstr "100% du tout"',
        'msgid "Over {{ most }}"\nmsgstr "Plus de {{ most }"',
        'msgctxt "language.locale"\nmsgid "en_US"\nmsgstr "french"',
        "not a catalogue",
    ],
)
def test_a_slip_in_a_catalogue_is_named_at_the_start(folder, entry):
    (folder / "fr.po").write_text(entry)
    with pytest.raises(OSError, match=r"fr\.po cannot be used"):
        languages.read_catalogue(folder / "fr.po")


@pytest.mark.parametrize(("code", "report"), [("es", "derrame de {}"), ("pt", "vazamento de {}")])
def test_triage_reads_each_hazard_by_the_name_that_we_give_it(code, report):
    """But for three that are everyday words, or another material's name."""
    names = {m.name for m in catalogue() if m.hazard_class == "hazardous"}
    for name in names - {"pharmaceuticals", "naphtha", "chromium"}:
        words = languages.languages()[code].translations[None, name]
        assert name in triage(report.format(words), is_report=True).materials, words


def test_a_house_number_may_follow_its_street():
    assert "calle Main 12" in triage("hay diesel en la calle Main 12").place
    assert triage("vazou na rua Main 20 galões de diesel").place == "rua Main"
