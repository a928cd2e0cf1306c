"""Which of a layer's fields holds what, judged by both its name and its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from service.places.drains import words
from service.places.drains.facts import Role

FIELD_USES = (
    *("type", "name", "id", "from", "to", "direction"),
    *("up_invert", "down_invert", "status", "system"),
)

# Names are matched in capitals, with nothing but letters and digits. A shapefile cuts them at ten.
_UP, _DOWN = r"(?:FROM|FRM?|UP(?:STREAM|STRM?|PER)?|US)", r"(?:TO|DOWN(?:STREAM|STRM?)?|DW?N|DS)"
_STRUCTURE = r"MH|MAN\w*|NODE?|STR(?!EET)\w*|JUNC\w*|ASSET|FAC\w*|POINT|PT|FEAT\w*|UNIT"
_NODE = rf"(?:{_STRUCTURE})?(?:ID?|NO|NUM\w*)?"
_LEVEL = r"(?:INV\w*|ELEV\w*|EL|IE|IL)"
_NAMED = {
    "from": rf"(?:{_UP}|START|BEGIN|INLET){_NODE}|(?:NODE|MH|STRUCT|ID){_UP}|FNODE",
    "to": rf"(?:{_DOWN}|END|OUTLET){_NODE}|(?:NODE|MH|STRUCT|ID){_DOWN}|TNODE",
    "direction": r"\w*FLOWDI\w*|DIRECTION|FLOW|DIGITI[SZ]\w*|REVERSED?",
    "up_invert": rf"(?:{_UP}|IN){_LEVEL}|{_LEVEL}(?:{_UP}|IN)",
    "down_invert": rf"(?:{_DOWN}|OUT){_LEVEL}|{_LEVEL}(?:{_DOWN}|OUT)",
}
_TYPE = re.compile(r"TYP|KIND|CLASS|CATEG|ASSETGROUP|^FEATURE$|^STRUCTURE$|^F?CODE$")
#: Fields that hold type words and are about something else: where it drains to, say.
_UNRELATED = re.compile(
    r"COMMENT|NOTE|REMARK|LOCAT|STREET|ROAD|ADDR|SOURCE|SRC|OWN|MAINT|MATER|SHED|RECEIV|WATERB"
    r"|DRAINS|FLOWS|DISCHARGES|DEST|CONNECT|NEAR|EDIT|CREAT|COVER|LID|LINER|LINING|JOINT|SHAPE"
    r"|SURF|ACCESS|INSP|COND(?!UIT)|SYSTEM|WATERTYP"
    r"|^(?:UP|US(?!E)|DOWN|DN|DS(?!C)|FROM|TO(?!PO))"
)
#: On a pipe, such a field tells of its ends.
_OF_THE_ENDS = re.compile(r"OUTF|OUTLET|INLET|DISCH|(?<!LEG)END")
#: Where a layer has no other way to say that a line is a ditch.
_BUILD = re.compile(r"MATER|SHAPE")
_STATUS = re.compile(r"STAT(?!ION)|LIFE|ACTIVE|ABAN|INSERV|RETIRED")
_SYSTEM = re.compile(r"SYS|WATERTYP|UTIL|NETWORK|USE$|USAGE|FLOWTYP|SEWER|SERVICE|CONTENT")
_ID = re.compile(r"ID$|NO$|NUM(?:BER)?$|NAME$|LABEL$|TAG$|^(?:NODE|MH|STRUCTURE|ASSET)$")
#: Best first. A row's number is a last resort, by which DPW can at least find it.
_NAMES = (
    r"(?:OUTFALL|OF|STRUCT\w*|ASSET)?NAME|LABEL",
    r"(?:OUTFALL|OF)(?:ID|NO|NUM\w*)?",
    r"(?:FACILITY|FAC|ASSET|STRUCT\w*|STR|NODE|UNIT|FEATURE|PIPE|CB|MH|INLET)(?:ID?|NO|NUM\w*)",
    r"(?!OBJECT|GLOBAL|GU|UU|[FO]ID)\w*ID|DESCRIPTION",
    r"OBJECTID",
)
_MOST_TYPES = 60


class Columns:
    """The fields of one layer's features of one shape."""

    def __init__(self, rows: Iterable[Mapping[str, str]], shape: str, of_file: Role | None) -> None:
        self._shape, self._of_file = shape, of_file
        self.values: dict[str, Counter[str]] = defaultdict(Counter)
        self._count = 0
        for row in rows:
            self._count += 1
            for field, value in row.items():
                self.values[field][value] += 1
        #: Beside "RCP", "Grass" is what a line is made of, and not what lies over it.
        self.linings = [
            field
            for field, values in self.values.items()
            if shape == "line" and len(values) <= _MOST_TYPES
            if any(map(words.may_be_pipe, values)) and any(map(words.is_lining, values))
        ]

    def choose(self) -> dict[str, list[str]]:
        """The fields for each use, best first."""
        chosen = {
            "type": self._types(),
            "name": [f for each in _NAMES for f in self._named(each) if self._tells_apart(f)],
            "status": [f for f in self.values if _STATUS.search(bare(f))],
            "system": [f for f in self.values if self._is_system(f)],
        }
        if self._shape == "point":
            ids = (f for f in self.values if _ID.search(bare(f)) and self._tells_apart(f))
            return chosen | {"id": list(ids)}
        return chosen | {use: self._named(pattern) for use, pattern in _NAMED.items()}

    def share(self, field: str, test: Callable[[str], object]) -> float:
        """Of all the features, also those that leave it blank."""
        return sum(n for value, n in self.values[field].items() if test(value)) / self._count

    def few_valued(self) -> list[str]:
        fields = (field for field, values in self.values.items() if len(values) <= _MOST_TYPES)
        return [field for field in fields if not _UNRELATED.search(bare(field))]

    def _named(self, pattern: str) -> list[str]:
        found = [field for field in self.values if re.fullmatch(pattern, bare(field))]
        return sorted(found, key=lambda field: -self.values[field].total())

    def _tells_apart(self, field: str) -> bool:
        """On a basin, OUTFALL_ID is shared with all the others that drain there."""
        return len(self.values[field]) > 0.6 * self.values[field].total()

    def _is_system(self, field: str) -> bool:
        if _SYSTEM.search(bare(field)):
            return True
        if _UNRELATED.search(bare(field)) or len(self.values[field]) > _MOST_TYPES:
            return False
        storm, other = self.share(field, words.is_storm), self.share(field, words.system_of)
        return storm > 0 and other > 0 and storm + other > 0.8

    def _types(self) -> list[str]:
        """Fields of type words; or failing that, one of codes."""
        scores, coded = {}, []
        for field, values in self.values.items():
            name = bare(field)
            if _UNRELATED.search(name) or (self._shape != "point" and _OF_THE_ENDS.search(name)):
                continue
            is_named = bool(_TYPE.search(name))
            if len(values) > _MOST_TYPES and not is_named:
                continue
            roles = {v: words.role_of(v, self._shape, strictly=not is_named) for v in values}
            share, found = self.share(field, roles.get), set(roles.values()) - {None}
            if self._shape == "line" and (piped := self.share(field, words.may_be_pipe)) and found:
                share, found = min(1, share + piped), found | {Role.PIPE}
            if found and (is_named or (share >= 0.3 and self._is_credible(found))):
                scores[field] = share + 0.5 * is_named + 0.5 * (len(found) > 1)
            elif is_named and len(values) <= _MOST_TYPES:
                coded.append(field)
        coded.sort(key=lambda field: (len(self.values[field]) == 1, len(field)))
        built = [f for f in self.values if _BUILD.search(bare(f)) and self._has_ditches(f)]
        built += self.linings
        worded = sorted(scores, key=lambda field: -scores[field])
        # A field that calls no line a ditch leaves that to the codes.
        is_enough = worded and (self._shape != "line" or any(map(self._has_ditches, worded)))
        return worded + ([] if is_enough else coded[:1]) + built

    def _has_ditches(self, field: str) -> bool:
        values = self.values[field] if self._shape == "line" else ()
        roles = (words.role_of(v, "line", strictly=True) for v in values if not v[0].isdigit())
        return Role.CHANNEL in roles

    def _is_credible(self, found: set[Role | None]) -> bool:
        """A field that calls every line a stream, or every point an outfall, says where they go."""
        if self._shape == "point":
            return len(found) > 1 or (not self._of_file and found != {Role.OUTFALL})
        return Role.PIPE in found


def bare(field: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", field.upper())
