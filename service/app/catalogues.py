"""Gathers every public sentence, and brings a language's catalogue into step with them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import jinja2
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2.ext import GETTEXT_FUNCTIONS, extract_from_ast

from service.core import languages
from service.core.glossary import TEMPLATES, phrases
from service.toolkit.photos import reasons
from workflows.common.addresses import BAD_EMAIL, BAD_PHONE
from workflows.town.profile import FacilityType, Town
from workflows.triage import HazardClass
from workflows.triage import catalogue as materials

Key = tuple[str | None, str]


class Wording(NamedTuple):
    english: str
    found_in: str
    context: str | None = None
    note: str = ""


def public_wording(towns: Iterable[Town]) -> Catalog:
    wanted = Catalog()
    for each in (*_settings(), *_in_templates(), *_in_glossary(), *_names(towns)):
        notes = [each.note] if each.note else []
        wanted.add(each.english, "", [(each.found_in, 0)], (), notes, context=each.context)
    return wanted


def update_catalogue(code: str, towns: Iterable[Town]) -> tuple[Path, int]:
    """Begins it if there is none. Returns how many of its entries are still to be translated."""
    path, wanted = languages.CATALOGUES / f"{code}.po", public_wording(towns)
    known = languages.read_catalogue(path).translations if path.exists() else {}
    write_catalogue(path, wanted, known)
    return path, sum((each.context, each.id) not in known for each in wanted if each.id)


def write_catalogue(path: Path, wanted: Catalog, known: Mapping[Key, str]) -> None:
    """Entries that are no longer wanted are dropped, and new ones left empty."""
    old = catalogue = Catalog(project="Spillwire", fuzzy=False, header_comment="")
    if path.exists():
        old, catalogue = (read_po(BytesIO(path.read_bytes())) for _ in range(2))
    for each in old:
        catalogue.delete(each.id, each.context)
    for each in (each for each in wanted if each.id):
        entry, before = each.clone(), old.get(each.id, each.context)
        entry.string = known.get((each.context, str(each.id)), "")
        if before:
            entry.user_comments = before.user_comments
        # A translator's draft is kept, though it is not used.
        if before and before.fuzzy and not entry.string:
            entry.string, entry.flags = before.string, before.flags
        catalogue[each.id] = entry
    written = BytesIO()
    write_po(written, catalogue, width=100, include_lineno=False)
    draft = path.with_suffix(".new")
    draft.write_bytes(written.getvalue())
    draft.replace(path)


def _settings() -> Iterator[Wording]:
    source = (languages.CATALOGUES / "settings.toml").read_text(encoding="utf-8")
    notes = (found[1] for found in re.finditer(r"^((?:# .*\n)*)\w+ = ", source, re.M))
    for (name, english), note in zip(languages.english_settings().items(), notes, strict=True):
        words = " ".join(note.replace("# ", "").split())
        yield Wording(english, "translations/settings.toml", name, words)


def _in_templates() -> Iterator[Wording]:
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    languages.install(environment)
    for path in sorted([*TEMPLATES.rglob("*.html"), *TEMPLATES.rglob("*.txt")]):
        source, name = path.read_text(encoding="utf-8"), path.relative_to(TEMPLATES).as_posix()
        if not re.search(r"_\(|gettext\(|\btrans\b", source):
            continue
        tree = environment.parse(source, name, name)
        for _, function, found in extract_from_ast(tree, (*GETTEXT_FUNCTIONS, "N_")):
            strings = [
                each for each in ([found] if isinstance(found, str) else found or ()) if each
            ]
            context = strings.pop(0) if function == "pgettext" else None
            yield from (Wording(english, name, context) for english in strings)


def _in_glossary() -> Iterator[Wording]:
    lines = (languages.CATALOGUES / "public_sentences.txt").read_text(encoding="utf-8").splitlines()
    named = {f"{table}.{key}": source for (table, key), source in phrases().items()}
    for pattern in (line for line in lines if line and not line.startswith("#")):
        yield from (Wording(named[name], name) for name in named if fnmatch(name, pattern))


def _names(towns: Iterable[Town]) -> Iterator[Wording]:
    for town in towns:
        yield from (Wording(body.name, "bodies") for body in town.bodies.values())
        yield from (Wording(agency.name, "agencies") for agency in town.agencies.values())
    yield from (Wording(material.name, "materials") for material in materials.catalogue())
    yield from (Wording(each.value, "classes") for each in HazardClass if each != HazardClass.NONE)
    yield from (Wording(each.value, "kinds of facility") for each in FacilityType)
    yield from (Wording(each, "advice on addresses") for each in (BAD_PHONE, BAD_EMAIL))
    for name, words in vars(reasons).items():
        if name.isupper():
            yield Wording(words, "reasons against a photo")
