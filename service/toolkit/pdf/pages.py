"""fpdf2, set up with our paper, fonts and footer. Importing this loads the library."""

from collections.abc import Sequence
from typing import Any, cast

from fpdf import FPDF

from service.core.glossary import say
from service.core.languages import ENGLISH, current, speaking
from service.toolkit.pdf import fonts
from service.toolkit.pdf.blocks import (
    MARGIN,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    WIDTH,
    Block,
    TextStyle,
    room_needed,
    runs,
)
from service.toolkit.pdf.fonts import is_right_to_left, needs_shaping, printable

_SMALL = TextStyle(7.5, 10, gray=80)
_FOOT_MARGIN, _ABOVE_FOOTER = 40, 20
_FOOTER_WIDTH = WIDTH - 72
_MOST_FOOTER_LINES = 8
#: fpdf2 puts the number of pages in place of this, which `printable` lets into no other text.
_PAGE_COUNT = "\ue000" * 3
#: Text of up to this many lines is never split between pages.
_SHORT_LINES = 6


class Pages(FPDF):
    def __init__(self) -> None:
        super().__init__(unit="pt", format=(PAGE_WIDTH, PAGE_HEIGHT))
        #: None leaves out the page's number too.
        self.small_print: list[str] | None = []
        self.footer_language = ENGLISH
        self._fallbacks: list[str] = []
        self.c_margin = 0
        self.set_margins(MARGIN, MARGIN)
        self.set_auto_page_break(False)
        self.alias_nb_pages(_PAGE_COUNT)
        self.set_lang("en-US")
        self.set_creator("Spillwire")
        self.add_font("body", "", fonts.REGULAR.path)
        self.add_font("body", "B", fonts.BOLD.path)
        self.add_page()

    def prepare(self, value: object, style: TextStyle) -> str:
        """Sets the style and the fonts for a value, and returns the text to give to fpdf2."""
        text = printable(value)
        for character in dict.fromkeys(text):
            face = fonts.face_for(character)
            if face and face is not fonts.REGULAR and face.family not in self._fallbacks:
                self.add_font(face.family, fname=face.path)
                self._fallbacks.append(face.family)
                self.set_fallback_fonts(self._fallbacks)
        self.set_font("body", "B" if style.bold else "", style.size)
        self.set_text_color(style.gray)
        # Ligatures and kerning would make the words harder to search for and to copy.
        self.set_text_shaping(needs_shaping(text), features={"liga": False, "kern": False})
        return text

    def set_font(self, *args: Any, **kwargs: Any) -> None:
        """Writes the change at once. fpdf2 2.9 waits for the next line, and loses the change if
        that line starts in a fallback font, so that what follows prints in the wrong letters.
        """
        super().set_font(*args, **kwargs)
        if self._fallbacks and not self.current_font_is_set_on_page:
            self.text(0, 0, "")

    def get_fallback_font(self, char: str, style: str = "") -> str | None:
        """fpdf2 would take any font that claims the character, even one that draws nothing."""
        face = fonts.face_for(char)
        return face.family if face and face.family in self._fallbacks else None

    def width_of(self, value: object, style: TextStyle) -> float:
        return max(map(self.get_string_width, self.prepare(value, style).split("\n")))

    def wrap(self, value: object, style: TextStyle, width: float) -> list[str]:
        """At least one line."""
        text = self.prepare(value, style)
        if self.width_of(text, style) <= width:
            return text.split("\n")
        return cast(list[str], self.multi_cell(width, text=text, dry_run=True, output="LINES"))

    def put(self, value: object, style: TextStyle, x: float, width: float, **options: Any) -> None:
        """`x` is from the left edge of the paper. `options` are those of `multi_cell`."""
        text = self.prepare(value, style)
        if is_right_to_left(text) and self.width_of(text, style) > width:
            options.setdefault("align", "R")
        self.set_x(x)
        self.multi_cell(width, style.leading, text, **{"align": "L", **options})

    def text_block(
        self, value: object, style: TextStyle, indent: float = 0, **options: Any
    ) -> Block:
        width, padding = WIDTH - indent, options.get("padding", 0)
        count = len(self.wrap(value, style, width - 2 * padding))
        return Block(
            count * style.leading + 2 * padding,
            lambda: self.put(value, style, MARGIN + indent, width, **options),
            opening=3 * style.leading + 2 * padding if count > _SHORT_LINES else None,
        )

    def rule_block(self, height: float, thickness: float, gray: int, width: float = WIDTH) -> Block:
        """Blank space with a rule at its foot."""

        def draw() -> None:
            self.ln(height)
            with self.local_context(fill_color=gray):
                self.rect(MARGIN, self.y - thickness, width, thickness, style="F")

        return Block(height, draw)

    def as_footer(self, value: object) -> tuple[list[str], str]:
        return self.wrap(value, _SMALL, _FOOTER_WIDTH)[:_MOST_FOOTER_LINES], current().code

    def set_small_print(self, value: object) -> None:
        self.small_print, self.footer_language = self.as_footer(value)

    def footer(self) -> None:
        """fpdf2 calls this at the end of each page."""
        if self.small_print is None:
            return
        top = PAGE_HEIGHT - self.b_margin + _ABOVE_FOOTER
        self.set_y(top - 5)
        self.rule_block(0.5, 0.5, gray=170).draw()
        self.set_y(top)
        self.put("\n".join(self.small_print), _SMALL, MARGIN, WIDTH, new_y="TOP")
        with speaking(self.footer_language):
            number = self.prepare(say("pdf.page_of", number=self.page), _SMALL)
        self.set_x(MARGIN)
        self.cell(WIDTH, _SMALL.leading, f"{number} {_PAGE_COUNT}", align="R")

    def lay_out(self, blocks: Sequence[Block]) -> None:
        footers = [self.small_print or [""], *(each.footer[0] for each in blocks if each.footer)]
        footer_height = _SMALL.leading * max(map(len, footers))
        self.set_auto_page_break(True, _FOOT_MARGIN + footer_height + _ABOVE_FOOTER)
        for index, run in enumerate(runs(blocks, self.eph)):
            first, *rest = run
            if index and (first.starts_page or self.will_page_break(room_needed(run))):
                self.add_page()
            elif index:
                self.ln(first.space_above)
            if first.footer:
                self.small_print, self.footer_language = first.footer
            first.draw()
            for block in rest:
                self.ln(block.space_above)
                block.draw()
