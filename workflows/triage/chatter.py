"""Texts that report nothing at all: greetings, wrong numbers, auto-replies, advertisements."""

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene

_PLACES = (Role.GROUND, Role.WATER, Role.DRAIN)
_HOLDERS = (Role.CONTAINER, Role.PLANT)


def reports_nothing(scene: Scene) -> bool:
    if scene.affirmed(Role.RELEASE, Role.WARNING, Role.SMELL):
        return False
    materials = [p for p, use in scene.uses.items() if use is not Use.NAME]
    located = bool(scene.names or scene.affirmed(*_PLACES))
    troubled = bool(scene.affirmed(Role.MISHAP))
    if scene.affirmed(Role.COMMERCE):
        # Nobody sells a sheen or shops in a drain.
        has_sheen = any(p.material and p.material.name == "sheen" for p in materials)
        if has_sheen or scene.affirmed(Role.WATER, Role.DRAIN, Role.GROUND):
            return False
        holders = scene.affirmed(*_HOLDERS)
        return not ((materials and (located or holders)) or (troubled and (materials or holders)))
    if not scene.affirmed(Role.CHATTER):
        signs = (Role.UNRECOGNISED, Role.DOUBT, Role.COLOUR, Role.PALE, Role.MEASURE, *_HOLDERS)
        return not (materials or located or troubled or scene.affirmed(*signs))
    if any(p.names(HazardClass.HAZARDOUS) for p in materials):
        return False
    if scene.affirmed(Role.DRAIN):
        return False
    things = materials or scene.affirmed(Role.UNRECOGNISED, Role.COLOUR, Role.PALE, *_HOLDERS)
    return not (things and (located or troubled))
