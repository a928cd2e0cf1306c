"""Which facility a row means when it gives a name and no address."""

from collections import defaultdict
from collections.abc import Iterable

from service.core.errors import Refusal
from service.toolkit.spreadsheets.import_plans import quoted
from service.town.facilities.changes import likeness
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import name_key


class Namesakes:
    def __init__(self, register: Iterable[Facility], rows: Iterable[tuple[str, str]]) -> None:
        """`rows` are the names and addresses in the file."""
        #: By name, then by likeness. Those that are out of use count only if no other has the name.
        self._in_use: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
        self._others: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
        for each in register:
            among = self._others if each.retired_at or each.merged_into_id else self._in_use
            among[name_key(each.name)][likeness(each.name, each.address)] = each.address
        for name, address in rows:
            if address:
                self._in_use[name_key(name)][likeness(name, address)] = address

    def address_of(self, name: str) -> str:
        """Empty if the name is new, or is registered with no address."""
        found = list((self._in_use[name_key(name)] or self._others[name_key(name)]).values())
        if not found or "" in found:
            return ""
        if len(found) > 1:
            raise Refusal("imports.which_facility", name=quoted(name), addresses=sorted(found))
        return found[0]
