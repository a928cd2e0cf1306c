"""Proper names, whose small words say nothing of the sentence that they stand in."""

import re

_PARTICLE = r"(?:d[aeo]s?|del|della|di|du|l[ao]s?|le|el|[ey]|van|von|der|den|bin|of|and|&)"
_TITLED = r"[A-ZÀ-Þ][\w'.-]*"
_NAME = re.compile(rf"(?<![\w'.-]){_TITLED}(?:(?: {_PARTICLE}){{0,3}} {_TITLED})+")


def is_titled(words: str) -> bool:
    """Each has a capital, but for those inside "João da Silva" or "Ana de los Santos"."""
    return all(word[0].isupper() for word in _NAME.sub("Name", words).split())


def without_names(text: str) -> str:
    """The first word's capital marks nothing, and nor does any in a text that is all capitals."""
    first, _, rest = text.strip().partition(" ")
    is_marked = any(word[0].islower() for word in text.split())
    return f"{first} {_NAME.sub(' ', rest)}" if is_marked else text
