"""What the property tests share: how deep to go, and the ways in which input gets untidy."""

import csv
import io
import os
import string

import openpyxl
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

DEPTH = int(os.environ.get("FUZZ_DEPTH", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "290"))

#: What copying from a web page, a PDF or a phone's contact card leaves in a text.
INVISIBLE = "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\u2066\u2069\ufeff"
SPACES = (" ", "  ", "\u00a0", "\u202f", "\t")
#: Each is a letter, a digit or a number to one of Python's tests, and not to another.
AWKWARD = (
    *("\0", "\ud800", "\uffff", "\x1a", "\x85", "\u2028", "\u0301", "\u200d", "\u200b", "\ufdfa"),
    *("²", "½", "①", "٣", "Ⅷ", "〇", "İ", "ı", "ß", "ſ", "ﬁ", "王", "🛢️", "´", "ﾞ"),
    *("0", "-0", "1e999", "nan", "inf", "1_0", "1/0", "9" * 400, "9" * 5000),
)


def examples(count, **more):
    """So many seeded examples, times FUZZ_DEPTH."""
    enough = settings(max_examples=count * DEPTH, suppress_health_check=list(HealthCheck), **more)
    return lambda test: seed(SEED)(enough(test))


def drawn_from(strategy, count):
    """For a test that changes a database, where no example could be tried twice."""
    drawn = []

    @examples(count, phases=[Phase.generate])
    @given(strategy)
    def draw(value):
        drawn.append(value)

    draw()
    return drawn


def jumbles(*words):
    """Any text at all, but mostly a parser's own words among awkward ones."""
    parts = st.sampled_from(words) | st.sampled_from([*AWKWARD, *string.punctuation, "\n"])
    joined = st.builds(str.join, st.sampled_from([" ", ""]), st.lists(parts, max_size=8))
    return joined | st.text(max_size=30)


@st.composite
def untidy(draw, text, *, case=True):
    """The same to a reader: in other capitals, with other spaces and with invisible marks."""
    if case:
        text = draw(st.sampled_from([str, str.lower, str.upper, str.title]))(text)
    margin = draw(st.sampled_from(["", *SPACES]))
    text = margin + text.replace(" ", draw(st.sampled_from(SPACES))) + margin
    marks = st.tuples(st.integers(0, len(text)), st.sampled_from(INVISIBLE))
    for at, mark in draw(st.lists(marks, max_size=3)):
        text = text[:at] + mark + text[at:]
    return text


@st.composite
def damaged(draw, content):
    """With a few bytes changed, added or lost, and perhaps cut short."""
    noise = st.binary(max_size=4) | st.sampled_from([b"\xff\xff\xff\x7f", b"\0\0\0\0", b'"', b"\n"])
    for _ in range(draw(st.integers(1, 3))):
        at, put = draw(st.integers(0, len(content))), draw(noise)
        lost = draw(st.sampled_from([len(put), len(put), 0, 1, len(content)]))
        content = content[:at] + put + content[at + lost :]
    return content


def as_csv(rows, encoding="utf-8", **dialect):
    csv.writer(saved := io.StringIO(), **dialect).writerows(rows)
    return saved.getvalue().encode(encoding, "replace")


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@st.composite
def saved_by_an_office(draw, rows):
    """The same table, in any format, encoding and order of columns, with untidy cells."""
    form = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx"]))
    order = draw(st.permutations(range(len(rows[0]))))
    header, *body = ([row[at] for at in order] for row in rows)
    if form != "cp1252":
        header = [draw(untidy(heading)) for heading in header]
        body[0] = [draw(untidy(cell, case=False)) for cell in body[0]]
    title = draw(st.sampled_from([[], [["As of March"], []]]))
    rows = [*title, header, *body, *draw(st.sampled_from([[], [[""] * len(header)]]))]
    if form == "xlsx":
        return as_workbook(rows)
    return as_csv(
        rows,
        form,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\r\n", "\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
