"""What is spilled in which months, read from `spills.toml`."""

from importlib.resources import files

import msgspec


class InventedSpill(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    #: It happens once for each month listed.
    months: list[int]
    words: str
    #: A key of the invented facilities. Without one, a passer-by reports it.
    facility: str = ""
    #: For a facility that works all over town.
    away: bool = False
    at_night: bool = False
    #: One is taken each time. With none, or an empty one, the amount stays unknown.
    amounts: list[str] = []
    water: bool | None = None
    #: What a passer-by says, in a second report of the same spill.
    also_seen: str = ""
    #: What it turned out to be, if nothing was released.
    only: str = ""
    note: str = ""
    contained: str = ""
    cleaned: str = ""
    prevention: str = ""


SPILLS = msgspec.toml.decode(
    (files("service.app.demo.year") / "spills.toml").read_bytes(), type=dict[str, InventedSpill]
)
