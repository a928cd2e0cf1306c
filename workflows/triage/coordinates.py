"""Coordinates as people share them: typed, in a map link, or on a location card."""

import re
from urllib.parse import unquote

#: Latitude, then longitude.
Point = tuple[float, float]

_CARD = re.compile(r"BEGIN:VCARD.*?(?:END:VCARD|\Z)", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(r"\r?\n[ \t]")
_MAP_HOSTS = (
    r"maps\.app\.goo\.gl|goo\.gl/maps|maps\.apple(?:\.com)?|maps\.google(?:\.[a-z]{2,3}){1,2}"
    r"|google(?:\.[a-z]{2,3}){1,2}/maps|openstreetmap\.org|osm\.org"
)
# A link holds a comma only before a number, so "…70.61,diesel" keeps its last word.
_PATH = r"(?:[^\s<>,]|,(?=[-+\d]))*"
_LINK = re.compile(
    rf"(?P<map>(?:https?://)?(?:www\.)?\b(?:{_MAP_HOSTS})\b{_PATH}|\bgeo:(?=[-\d]){_PATH})"
    rf"|(?:https?://|\bwww\.){_PATH}",
    re.IGNORECASE,
)
_DEGREES = r"([-+]?\d{1,3}(?:\.\d+)?)"
_PAIR = rf"{_DEGREES},[+ ]?{_DEGREES}(?!\d)"
#: The pin comes before "@" and "#map", which are only the centre of the view.
_IN_LINK = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"!3d{_DEGREES}!4d{_DEGREES}",
        rf"[?&](?:ll|coordinate|q|query|daddr|destination)=(?:loc:[+ ]?)?{_PAIR}",
        rf"[?&]mlat={_DEGREES}&mlon={_DEGREES}",
        rf"(?:/place/|/search/|geo:){_PAIR}",
        rf"@{_PAIR}",
        rf"#map=\d{{1,2}}/{_DEGREES}/{_DEGREES}",
    )
)
_ANGLE = (
    r"\d{1,3}(?:\.\d{1,15})?(?: ?(?:[°º˚]|deg))?"
    r"(?:(?:(?<=[°º˚g]) ?| )\d{1,2}(?:\.\d{1,6})?(?: ?['’′])?"
    r"(?:(?:(?<=['’′]) ?| )\d{1,2}(?:\.\d{1,6})?(?: ?(?:[\"”″]|''|’’))?)?)?"
)
_GAP = r"[\s,;/]{0,4}"
_TYPED = tuple(
    re.compile(rf"(?<![\w.$]){pattern}", re.IGNORECASE)
    for pattern in (
        rf"(?P<lat>{_ANGLE} ?[NS]){_GAP}(?P<lon>{_ANGLE} ?[EW])\b",
        rf"(?P<lat>[NS] ?{_ANGLE}){_GAP}(?P<lon>[EW] ?{_ANGLE})(?!\d)",
        # With no letter, it takes three decimals to tell a point from two prices or amounts.
        r"(?:lat[a-z]{0,5}[:= ]{1,3})?(?P<lat>[-−]?\d{1,2}\.\d{3,15})°?[\s,;/]{1,4}"
        r"(?:(?:lon|lng)[a-z]{0,6}[:= ]{1,3})?(?P<lon>[-−–]?\d{1,3}\.\d{3,15})°?",
        r"(?P<lat>\d{1,2}\.\d{1,15}), ?(?P<lon>[-−]\d{1,3}\.\d{1,15})",
    )
)
#: Most texts hold no location, and this spares them every other pattern.
_MAY_HOLD_ONE = re.compile(r"[.:][^\s.]|[°º˚]|\d ?deg|\d \d")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")


def point_in(text: str) -> Point | None:
    if not _MAY_HOLD_ONE.search(text):
        return None
    unfolded = _CARD.sub(lambda card: _FOLD.sub("", card[0]).replace("\\,", ","), text)
    for link in _map_links(unfolded):
        if point := _point_of(link):
            return point
    words = _LINK.sub(_blank, _CARD.sub(_blank, text))
    typed = (_typed_point(match) for pattern in _TYPED for match in pattern.finditer(words))
    return next(filter(None, typed), None)


def short_link_in(text: str) -> str | None:
    """A map link that holds no coordinates, which a responder can still open."""
    links = _map_links(_CARD.sub(_blank, text)) if _MAY_HOLD_ONE.search(text) else []
    return next((link for link in links if not _point_of(link)), None)


def without_locations(text: str) -> str:
    """The text with its cards, links and coordinates blanked, and every word where it was."""
    if not _MAY_HOLD_ONE.search(text):
        return text
    words = _LINK.sub(_blank, _CARD.sub(_blank, text))
    for pattern in _TYPED if _FIGURE.search(words) else ():
        words = pattern.sub(lambda match: _blank(match) if _typed_point(match) else match[0], words)
    return words


def _blank(match: re.Match[str]) -> str:
    return ",".ljust(len(match[0]))


def _map_links(text: str) -> list[str]:
    return [link["map"].rstrip(".!?);\"'") for link in _LINK.finditer(text) if link["map"]]


def _point_of(link: str) -> Point | None:
    plain = unquote(link)
    matches = (match for pattern in _IN_LINK if (match := pattern.search(plain)))
    return next(filter(None, (_on_earth(float(m[1]), float(m[2])) for m in matches)), None)


def _typed_point(match: re.Match[str]) -> Point | None:
    # "12 N 4 W" is more likely an address or a grid than a place at sea.
    if match["lat"].strip("NSns ").isdecimal():
        return None
    return _on_earth(_angle(match["lat"]), _angle(match["lon"]))


def _angle(typed: str) -> float:
    degrees = sum(float(figure) / 60.0**n for n, figure in enumerate(_FIGURE.findall(typed)))
    is_negative = typed[0] in "-−–SWsw" or typed[-1] in "SWsw"
    return round(-degrees if is_negative else degrees, 7)


def _on_earth(latitude: float, longitude: float) -> Point | None:
    is_real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if is_real else None
