"""A text cut into words and numbers, each knowing its place."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from workflows.common.text import is_mark, unmarked

# Digits are bounded so that no run of them can overflow a float.
_TOKEN = re.compile(
    r"""(?P<word>
          \d{1,2}w-?\d\d\b | \#\ ?2(?![\d.,/])
        | \d{1,3}(?:,\d{3}){1,3}(?:\.\d{1,6})?(?!\d) | \d{1,3}(?:\.\d{3}){1,3}(?:,\d{1,2})?(?!\d)
        | \d{1,4},\d{1,2}(?![\d/]|,\d) | \d{1,3}/\d{1,3} | \d{0,9}\.\d{1,6} | \d{1,12} | [½¼¾⅓⅔]
        | (?<![^\W\d])x(?=\d) | × | [fmt]/v\b
        | w/o?(?![a-z]) | [&+$%]
        | [^\W\d_½¼¾⅓⅔](?:[^\W_]|[\u0300-\u036f]|['’](?=[^\W\d_]))*
        )
      | (?P<stop>[.!?;\n…]) | (?P<pause>[,:()—]|\ -\ )""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELLED = {"&": "and", "+": "and", "w/": "with", "w/o": "without", "×": "x"}
_SILENT = dict.fromkeys(map(ord, "'’- ")) | {ord("⁄"): "/"}
# The full stop after one of these seldom ends the sentence.
_ABBREVIATIONS = frozenset({"approx", "gal", "gals", "qt", "qts", "oz", "mt", "mr", "mrs", "bbl"})


class Token(NamedTuple):
    #: Lower case, with no accents or apostrophes.
    word: str
    start: int
    end: int
    sentence: int
    #: Counts every pause, the commas as well as the full stops.
    clause: int


@lru_cache(maxsize=20_000)
def fold(word: str) -> str:
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word)
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    word = word.lower().translate(_SILENT)
    return _SPELLED.get(word, word)


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    sentence = clause = 0
    seen = unmarked(text)
    # A mark inside "20" or "diesel" must not cut it in two, yet evidence quotes the text as typed.
    typed_at: Sequence[int] = range(len(text))
    if len(seen) < len(text):
        typed_at = [at for at, character in enumerate(text) if not is_mark(character)]
    for match in _TOKEN.finditer(seen):
        if match.lastgroup == "word":
            if word := fold(match[0]):
                start, end = match.span()
                tokens.append(Token(word, typed_at[start], typed_at[end - 1] + 1, sentence, clause))
        elif match.lastgroup == "pause":
            clause += 1
        elif not (match[0] == "." and tokens and _is_abbreviated(tokens[-1], seen, match.end())):
            sentence += 1
            clause += 1
    return tokens


def _is_abbreviated(token: Token, text: str, after: int) -> bool:
    if token.word == "no":
        return text[after : after + 2].strip()[:1].isdigit()
    return token.word in _ABBREVIATIONS
