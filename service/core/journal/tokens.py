"""The secret part of a link, which is kept out of the database."""

from collections.abc import Sequence

from service.core.installation import Transaction


def without_tokens(text: str) -> str:
    return text


def with_tokens(tx: Transaction, texts: Sequence[str]) -> list[str]:
    return list(texts)
