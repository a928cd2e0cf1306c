"""How much was released."""

import re


def gallons_in(text: str) -> float | None:
    match = re.search(r"(\d{1,9}(?:\.\d+)?) ?gal", text.lower())
    return float(match[1]) if match else None
