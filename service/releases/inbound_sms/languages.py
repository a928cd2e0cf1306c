"""The language in which a text or an e-mail is read and answered.

A sender's choice holds. Otherwise a keyword decides, or words that leave no doubt, or else the
language in which they were last answered. Only a choice takes a report back to English, since
people give a place or a name in English in the middle of anything.
"""

from functools import cache
from typing import NamedTuple

import sqlalchemy as sa
from babel import Locale

from service.core.installation import Transaction
from service.core.languages import (
    ENGLISH,
    Language,
    current,
    english_settings,
    language_of,
    languages,
    may_be_written_in,
    speaking,
    switch_to,
    written_in,
)
from service.releases import reporter_messages
from service.releases.inbound_sms.models import InboundText, SeenText
from service.releases.inbound_sms.replies import IncomingText, sms_part
from service.releases.models import Release
from workflows.common.names import is_titled
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.vocabulary import Vocabulary, read_reply

#: The outcome of a text that chooses a language.
CHOSEN = "language"
_NOT_KEYWORDS = ("language", "manners", "not_in_names")
_LONGEST_CHOICE = 60


def parse_reply(body: str) -> Reply:
    """With the keywords of every language."""
    return read_reply(body, [_vocabulary(code) for code in languages() if code != ENGLISH])


def is_false_friend(reply: Reply, release: Release, sender: str) -> bool:
    """In Spanish "Firma Pesca Silva" signs. In Portuguese it names a company."""
    if reply.command is not Command.SIGN or not reply.languages:
        return False
    return reporter_messages.language_for(release, sender) not in (ENGLISH, *reply.languages)


def gloss(body: str, reply: Reply) -> str:
    """The English of a lone keyword or a plain answer in the current language, or nothing."""
    if reply.keyword:
        return "" if reply.rest or reply.targets else reply.keyword
    return "" if current().code == ENGLISH else _vocabulary(current().code).gloss(body)


def chosen_by(body: str) -> str | None:
    if len(body) > _LONGEST_CHOICE:
        return None
    known = [_vocabulary(code) for code in languages()]
    manners = [word for each in known for word in each.manners]
    return next((each.code for each in known if each.is_named(body, manners)), None)


class History(NamedTuple):
    is_seen: bool
    last_language: str | None
    chosen_language: str | None


_THEIRS = (
    sa.select(InboundText.language)
    .where(InboundText.sender == sa.bindparam("sender"), ~InboundText.is_doubted)
    .order_by(InboundText.at.desc(), InboundText.id.desc())
    .limit(1)
)
#: One statement, since it is on a report's way.
_HISTORY = sa.select(
    sa.exists().where(InboundText.sid == sa.bindparam("sid"))
    | sa.exists().where(SeenText.sid == sa.bindparam("sid")),
    _THEIRS.scalar_subquery(),
    _THEIRS.where(InboundText.outcome == CHOSEN).scalar_subquery(),
)


def history_of(tx: Transaction, text: IncomingText) -> History:
    return tx.once(_history, text.sid, text.sender)


def _history(tx: Transaction, sid: str, sender: str) -> History:
    return History(*tx.session.execute(_HISTORY, {"sid": sid, "sender": sender}).one())


def follow_sender(
    tx: Transaction, text: IncomingText, reply: Reply, release: Release | None
) -> None:
    """Make theirs the current language, and that of the report that they have in mind."""
    history = history_of(tx, text)
    before = history.last_language
    if release:
        before = reporter_messages.language_for(release, text.sender)
    if history.chosen_language:
        said = None
    # An unproven number may be a stranger's, who cannot read the language of the form.
    elif release and _is_proven(release, text.sender):
        said = _turned_to(text.body, before, release)
    else:
        said = written_in(text.body)
    if reply.languages and not (said and reply.rest):
        said = before if before in reply.languages else reply.languages[0]
    speak(tx, text, said or before or ENGLISH, release)


def _turned_to(body: str, before: str | None, release: Release) -> str | None:
    """English may be a report's language only for want of better, and then gives way easily."""
    is_known = before != ENGLISH or written_in(release.description) == ENGLISH
    said = written_in(body, instead_of=before if is_known else None)
    is_name = is_titled(body) and not body.isupper()
    return None if said == ENGLISH or is_name else said


def speak(tx: Transaction, text: IncomingText, code: str, release: Release | None) -> None:
    switch_to(code)
    if release and _is_proven(release, text.sender):
        reporter_messages.set_language(tx, release, text.sender, code)


def _is_proven(release: Release, sender: str) -> bool:
    return not any(row.address == sender and row.unproven for row in release.correspondents)


def of_new_report(tx: Transaction, text: IncomingText, words: str) -> str:
    """It may be in another language than their last one was."""
    if not history_of(tx, text).chosen_language:
        switch_to(written_in(words) or current().code)
    return current().code


def by_words_alone(body: str) -> str:
    """For when the database cannot be asked."""
    return written_in(body) or next(iter(parse_reply(body).languages), ENGLISH)


def offers(tx: Transaction, text: IncomingText) -> str:
    """How to choose, for a text that is answered in English and may not have been written in it."""
    if current().code != ENGLISH or history_of(tx, text).chosen_language:
        return ""
    said = []
    for code in may_be_written_in(text.body):
        with speaking(code):
            said.append(sms_part(tx, "to_reporter", "language_offer"))
    return " ".join(said)


@cache
def _vocabulary(code: str) -> Vocabulary:
    language = language_of(code)
    keywords, answers = _table(language, "keywords"), _table(language, "answers")
    locale = Locale.parse(language.locale)
    short_date = locale.date_formats["short"].pattern
    return Vocabulary(
        code=code,
        keywords={name: words for name, words in keywords.items() if name not in _NOT_KEYWORDS},
        answers=_calendar(locale)
        | {"" if name == "filler" else name.replace("_", " "): answers[name] for name in answers},
        manners=keywords["manners"],
        not_in_names=keywords["not_in_names"],
        names=keywords["language"],
        is_day_first=short_date.find("d") < short_date.find("M"),
        has_decimal_comma=locale.number_symbols["latn"]["decimal"] == ",",
    )


def _table(language: Language, table: str) -> dict[str, list[str]]:
    names = (name for name in english_settings() if name.startswith(f"{table}."))
    return {name.partition(".")[2]: language.words(name) for name in names}


def _calendar(locale: Locale) -> dict[str, list[str]]:
    """Months by their short English names, and weekdays: "segunda" will do for "segunda-feira"."""
    english = Locale(ENGLISH)
    months, days = (each["format"]["wide"] for each in (locale.months, locale.days))
    return {english.months["format"]["abbreviated"][n]: [name] for n, name in months.items()} | {
        english.days["format"]["wide"][n].lower(): [name, name.partition("-")[0]]
        for n, name in days.items()
    }
