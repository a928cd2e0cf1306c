import logging
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from service.drawings.charts import Bar, bar_chart
from service.drawings.codes import qr_code
from service.toolkit.pdf import fonts
from service.toolkit.pdf.blocks import TextStyle
from service.toolkit.pdf.builder import render_pdf
from service.toolkit.pdf.fonts import printable
from service.toolkit.pdf.pages import Pages

FIELD = '{% do doc.field("Said", value) %}'
BODY = TextStyle(10, 14)


class OneTemplate:
    def __init__(self, source):
        self._environment = jinja2.Environment(
            loader=jinja2.DictLoader({"documents/sample.txt": source}),
            extensions=["jinja2.ext.do"],
            undefined=jinja2.StrictUndefined,
        )

    def render(self, template, /, **context):
        return self._environment.get_template(template).render(context)

    def phrase(self, table, key, /, **context):
        return f"({key})"


def read(source, /, **context):
    return PdfReader(BytesIO(render_pdf(OneTemplate(source), "sample", **context)))


def pages(source, /, **context):
    return [" ".join(page.extract_text().split()) for page in read(source, **context).pages]


def printed(value):
    [page] = pages(FIELD, value=value)
    return page.removeprefix("Said").removesuffix("Page 1 of 1").strip()


@pytest.fixture
def system_fonts(tmp_path, monkeypatch):
    """An empty folder that stands for all of the system's fonts."""
    caches = (fonts.system_faces, fonts.face_for)
    monkeypatch.setattr(fonts, "font_folders", lambda: [tmp_path])
    for cached in caches:
        cached.cache_clear()
    yield tmp_path
    for cached in caches:
        cached.cache_clear()


def make_font(path, character, *, blank=False, without=None):
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    if not blank:
        pen.moveTo((0, 0))
        pen.lineTo((250, 700))
        pen.lineTo((500, 0))
        pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "only"])
    builder.setupCharacterMap({ord(character): "only"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "only": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "only": (500, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if without:
        del builder.font[without]
    builder.save(path)


def test_a_document_holds_what_its_template_calls_for_and_nothing_else():
    source = """
        Stray words.
        {% do doc.title("Record of release", "Town of Rockport") %}
        {% do doc.address("Ann Lee\n2 Wharf Road") %}
        {% do doc.heading("Facts") %}
        {% do doc.field("Gallons", 40) %}
        {% do doc.field("Cause", none) %}
        {% call doc.paragraph() %}
          Reported by
          {{ name }}.
        {% endcall %}
        {% call doc.note() %}Keep this.{% endcall %}
        {% do doc.lines(2) %}
        {% do doc.signature("Operator") %}
    """

    assert pages(source, name="Ann") == [
        "Record of release Town of Rockport Ann Lee 2 Wharf Road Facts Gallons 40 Cause "
        "Reported by Ann. Keep this. Operator Page 1 of 1"
    ]


def test_a_document_is_us_letter_and_names_its_title_and_language():
    document = read('{% do doc.title("Record for Nguyễn") %}')

    assert (document.metadata.title, document.root_object["/Lang"]) == (
        "Record for Nguyễn",
        "en-US",
    )
    assert list(document.pages[0].mediabox) == [0, 0, 612, 792]


def test_line_breaks_are_kept_in_a_value_but_not_in_a_call_block():
    source = '{% do doc.paragraph("one\r\ntwo") %}{% call doc.note() %}three\n four{% endcall %}'

    assert read(source).pages[0].extract_text().splitlines()[:3] == ["one", "two", "three four"]


def test_a_long_value_flows_across_numbered_pages_that_each_carry_the_footer():
    words = [f"word{number}" for number in range(2500)]
    footer = f"R-2026-0001 {'ab' * 32}"

    text = pages("{% do doc.footer(footer) %}" + FIELD, footer=footer, value=" ".join(words))

    assert len(text) > 3
    assert re.findall(r"word\d+", " ".join(text)) == words
    for number, page in enumerate(text, start=1):
        assert page.endswith(f"{footer} Page {number} of {len(text)}")


def test_a_signature_is_never_alone_on_a_page():
    source = """
        {% for count in range(28, 42) %}
          {% do doc.page_break() %}{% do doc.paragraph("filler\n" * count) %}
          {% do doc.paragraph("closing\n" * 8) %}{% do doc.signature("Signed") %}
        {% endfor %}
    """

    assert sum(page.count("closing Signed") for page in pages(source)) == 14


def test_an_unbroken_word_is_broken_to_fit():
    assert printed("W" * 500).replace(" ", "") == "W" * 500
    pdf = Pages()
    lines = pdf.wrap("W" * 500 + "王" * 500, BODY, 200)
    assert all(pdf.width_of(line, BODY) <= 200 for line in lines)


def test_a_section_sign_stays_on_the_line_of_its_number():
    pdf = Pages()
    for width in range(60, 120, 2):
        words = pdf.wrap("as is required by § 290-9B and by §§ 336-4 to 336-6", BODY, width)
        assert " ".join(words) == "as is required by § 290-9B and by §§ 336-4 to 336-6"
        assert not any(each.endswith("§") for each in words)


def test_no_heading_is_stranded_at_the_foot_of_a_page():
    source = """
        {% for count in range(30, 46) %}
          {% do doc.paragraph("filler\n" * count) %}
          {% do doc.heading("Heading") %}
          {% do doc.field("Label", "value\n" * (count % 9)) %}
        {% endfor %}
    """

    text = pages(source)

    assert any(page.startswith("Heading") for page in text)
    assert sum(page.count("Heading Label") for page in text) == 16


@pytest.mark.parametrize("value", ["Nguyễn", "王芳", "H₂SO₄", "Иванов", "김민준", "Ελένη"])
def test_names_and_formulas_print_without_any_system_font(value, system_fonts):
    assert printed(value) == value


@pytest.mark.parametrize("value", ["{nb}", "王{nb}", "**x** __y__", "<b>(a\\)</b>", "{{ 1 + 1 }}"])
def test_text_that_looks_like_markup_stays_literal(value):
    assert printed(value).replace(" ", "") == value.replace(" ", "")


def test_a_sentence_runs_in_the_direction_of_most_of_its_letters():
    assert printable("تسرب 40 لتر") == "تسرب 40 لتر"
    assert printable("علي called the town") == "\u200eعلي called the town"
    assert printable("OK تسرب الزيت") == "\u200fOK تسرب الزيت"


def test_a_line_that_starts_in_another_script_does_not_garble_what_follows():
    source = """
        {% do doc.footer("王 footer") %}
        {% do doc.field("Label", "王芳") %}{% do doc.paragraph("plain words") %}
        {% do doc.heading("王 heading") %}
        {% do doc.table(["王", "Said"], [["芳", "some\n王 words"]] * 30) %}
        {% do doc.paragraph("王 wraps\nagain\n" * 40) %}
    """

    text = " ".join(pages(source))

    assert text.startswith("Label 王芳 plain words 王 heading 王 Said")
    counts = [
        text.count(each) for each in ("芳 some 王 words", "王 wraps", "again", "王 footer Page")
    ]
    assert counts == [30, 40, 40, 4]


def test_arabic_and_hebrew_letters_all_reach_the_page():
    assert set(printed("محمد שלום")) == set("محمد שלום")


def test_invisible_characters_make_no_noise():
    assert printed("a\ufe0f\u200db\tc\u00ad\u202ed\ufeff") == "ab cd"


def test_a_character_that_no_font_has_prints_as_its_code_point(system_fonts):
    assert printed("a\U00013000\x00\ud800\ue000") == "a[U+13000][U+0000][U+D800][U+E000]"


def test_a_system_font_prints_what_the_bundled_ones_lack(system_fonts):
    make_font(system_fonts / "Glyphs.ttf", "\U00013000")

    assert printed("\U00013000") == "\U00013000"


def test_a_damaged_or_blank_system_font_is_passed_over(system_fonts):
    (system_fonts / "Junk.ttf").write_bytes(b"not a font")
    (system_fonts / "Gone.ttf").symlink_to(system_fonts / "nowhere")
    make_font(system_fonts / "Blank.ttf", "\U00013000", blank=True)
    make_font(system_fonts / "Damaged.ttf", "\U00013000", without="OS/2")

    assert printed("\U00013000") == "[U+13000]"


def test_a_tower_of_accents_cannot_cover_other_lines():
    assert printed("x" + "\u0301" * 6).endswith("[U+0301][U+0301]")


def test_plain_text_looks_for_no_other_font(system_fonts):
    printed("Nguyễn spilled H₂SO₄ (§ 290-9B)")

    assert fonts.system_faces.cache_info().misses == 0


@settings(max_examples=200, deadline=None)
@given(st.text(st.characters(max_codepoint=0x6FF) | st.sampled_from(" \n\u200d\u2067王")))
def test_any_text_is_set_in_fonts_that_have_it(text):
    assert all(fonts.face_for(each) for each in printable(text) if each not in "\n\u200e\u200f")


def test_documents_made_at_once_keep_their_own_words():
    values = [f"Nguyễn {letter * 3}" for letter in "abcdef"]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(printed, values)) == values


def test_making_a_document_logs_nothing(caplog):
    with caplog.at_level(logging.INFO):
        printed("王芳 محمد 🛢️")

    assert caplog.records == []


def test_importing_the_module_loads_no_pdf_library():
    check = "import sys, service.toolkit.pdf.builder; sys.exit('fpdf' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def positions(page):
    """Where each piece of text begins, from the page's top left."""
    found = {}

    def note(text, _, matrix, *__):
        found.setdefault(text.strip(), (matrix[4], 792 - matrix[5]))

    page.extract_text(visitor_text=note)
    return found


def test_a_table_repeats_its_header_and_prints_a_cell_longer_than_a_page_whole():
    words = [f"word{number}" for number in range(900)]
    rows = [
        ["first", " ".join(words), 1],
        *([f"row{n}", None] for n in range(40)),
        ["Total", "", 9],
    ]

    text = pages('{% do doc.table(["Name", "Said", "Gallons"], rows, total=true) %}', rows=rows)

    assert len(text) > 2
    assert all(page.startswith("Name Said Gallons") for page in text)
    assert re.findall(r"word\d+", " ".join(text)) == words
    assert "row39 Total 9" in text[-1]


def test_numbers_in_a_table_end_at_the_same_edge():
    document = read('{% do doc.table([], [["5"], ["12,000"]], align="r") %}')

    found = positions(document.pages[0])

    for number in ("5", "12,000"):
        width = Pages().width_of(number, TextStyle(9.5, 12))
        assert found[number][0] + width == pytest.approx(542, abs=0.1)


def test_a_table_never_drops_a_cell_for_want_of_a_column():
    with pytest.raises(ValueError, match="more cells"):
        read('{% do doc.table(["One"], [[1, 2]]) %}')


def test_lists_and_banners_print_and_a_break_leaves_no_blank_page():
    source = """
        {% do doc.page_break() %}{% do doc.banner("Spill?") %}
        {% do doc.items(["Stop", "Call"], numbered=true) %}{% do doc.items([]) %}
        {% do doc.page_break() %}{% do doc.page_break() %}
        {% do doc.items(["Wait"]) %}{% do doc.page_break() %}
    """

    assert pages(source) == ["Spill? 1. Stop 2. Call Page 1 of 2", "• Wait Page 2 of 2"]


def test_a_picture_is_turned_upright_and_a_damaged_one_is_noted():
    photo, exif = BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (60, 20), "red").save(photo, "JPEG", exif=exif)
    source = '{% do doc.image(photo, "Drain") %}{% do doc.image(photo[:200]) %}'

    [page] = read(source, photo=photo.getvalue()).pages

    assert [each.image.size for each in page.images] == [(20, 60)]
    assert page.extract_text().split()[:2] == ["Drain", "(unreadable)"]


def test_labels_fill_sheets_of_thirty_without_a_footer_and_keep_to_their_own_label():
    labels = [f"Owner{n}\nTown{n}" for n in range(31)]
    labels[4] = "Owner4\n" + "Trustee of a long name\n" * 5 + "Town4"
    source = '{% do doc.footer("Footer") %}{% do doc.labels(labels) %}'

    first, second = read(source, labels=labels).pages

    assert second.extract_text().split() == ["Owner30", "Town30"]
    found = positions(first)
    for n in range(30):
        for x, y in found[f"Owner{n}"], found[f"Town{n}"]:
            assert ((x - 13.5) // 198, (y - 36) // 72) == (n % 3, n // 3)


@pytest.mark.parametrize("lines_before", [0, 20])
@pytest.mark.parametrize("leads", [False, True])
def test_a_chart_or_a_captioned_table_stays_whole_with_its_title_and_legend(lines_before, leads):
    bars = [Bar(f"Nguyễn{n}", {"Late": n, "Missing": 1}) for n in range(25)]
    source = """{% do doc.lines(n) %}{% do doc.heading("Drawn") %}
        {% do doc.figure(chart, "By name", leads=leads) %}
        {% do doc.table(["Row"], [["cell"]] * 18, caption="Less") %}"""

    text = pages(source, n=lines_before, leads=leads, chart=bar_chart(bars, "Chart"))

    (drawn,), (listed,) = ([page for page in text if word in page] for word in ("Drawn", "Row"))
    assert re.findall(r"Nguyễn\d+", drawn) == [bar.label for bar in bars]
    assert "Late Missing By name" in drawn
    assert listed.count("cell") == 18 and "Less" in listed


def test_a_code_is_centered_at_the_width_asked_for():
    [page] = read("{% do doc.figure(code, width=200) %}", code=qr_code("x", "Code")).pages

    boxes = [args for args, name in page.get_contents().operations if name == b"re"]

    assert (206, 200, 200) in [(x, width, abs(height)) for x, _, width, height in boxes]
    assert not page.images
