"""What is kept of a pipe or a structure, beside its shape."""

from enum import StrEnum

import msgspec


class Role(StrEnum):
    BASIN = "basin"
    MANHOLE = "manhole"
    OUTFALL = "outfall"
    #: A headwall or a flared end, which may be at either end of its pipe.
    HEADWALL = "headwall"
    #: The open mouth of a culvert.
    INTAKE = "intake"
    DRY_WELL = "dry_well"
    #: A structure that is judged by where it lies on the pipes.
    UNKNOWN = "unknown"
    PIPE = "pipe"
    CHANNEL = "channel"
    COMBINED = "combined"
    SANITARY = "sanitary"
    DISUSED = "disused"
    IGNORE = "ignore"


_OF_EITHER = (Role.SANITARY, Role.DISUSED, Role.IGNORE)
#: What a feature of each shape can be.
ROLES = {
    "point": (
        *(Role.BASIN, Role.MANHOLE, Role.OUTFALL, Role.HEADWALL, Role.INTAKE, Role.DRY_WELL),
        *(Role.UNKNOWN, *_OF_EITHER),
    ),
    "line": (Role.PIPE, Role.CHANNEL, Role.COMBINED, *_OF_EITHER),
    "area": (Role.CHANNEL, Role.IGNORE),
}


class Facts(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    role: Role
    name: str = ""
    #: Its type if nobody has said what that means, or its layer if that has no types at all.
    #: The role is then a guess.
    code: str = ""
    #: Whatever a pipe's from and to fields might call this structure.
    ids: tuple[str, ...] = ()
    from_id: str = ""
    to_id: str = ""
    #: What a direction field says: 1 with the order of the vertices, -1 against it.
    direction: int = 0
    up_invert: float | None = None
    down_invert: float | None = None
