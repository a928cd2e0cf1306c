"""What a person has chosen on a map's preview. It is in the page's address, and never stored."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from service.core.errors import Refusal
from service.core.installation import Installation
from service.places.shapes.models import LayerKind
from workflows.common.text import one_line

if TYPE_CHECKING:
    from service.places.map_files.reading import Survey
    from service.places.shapes.storing import MapPlan

#: For a field that is not to be read. One that is left blank is recognised by its name.
NOT_READ = "-"
_SINGLE = ("kind", "name", "crs", "member", "replace")


@dataclass(frozen=True)
class MapChoices:
    """The map libraries are imported on first use, so a town without maps never loads them."""

    said: Mapping[str, str]
    filename: str

    @classmethod
    def of(cls, form: Mapping[str, str], filename: str) -> MapChoices:
        ours = (name for name in form if name in _SINGLE or name.startswith(("column.", "type.")))
        return cls({name: text for name in ours if (text := one_line(form[name]))}, filename)

    @property
    def kind(self) -> LayerKind | None:
        return next((each for each in LayerKind if each == self.said.get("kind")), None)

    @property
    def usual_name(self) -> str:
        return self.said.get("member") or PurePath(self.filename).stem.replace("_", " ")

    @property
    def uses(self) -> Sequence[str]:
        """What a field of the file can be taken for."""
        from service.places.drains.importing import FIELD_USES
        from service.places.parcels import FIELDS

        several = {LayerKind.PARCELS: FIELDS, LayerKind.DRAIN: FIELD_USES}
        return several.get(self.kind, ("name",)) if self.kind else ()

    def survey(self, content: bytes) -> Survey:
        from service.places.layers import survey_layer
        from service.places.parcels import survey_parcels

        survey = survey_parcels if self.kind is LayerKind.PARCELS else survey_layer
        return survey(content, self.said.get("member"))

    def plan(self, installation: Installation, content: bytes) -> MapPlan:
        from service.places.layers import plan_layer
        from service.places.parcels import plan_parcels

        if not self.kind:
            raise Refusal("map_uploads.no_kind")
        name, crs, member = (self.said.get(key) for key in ("name", "crs", "member"))
        replace, columns = "replace" in self.said, self._under("column.")
        fields = {use: columns[use] for use in self.uses if use in columns}
        fields = {use: "" if field == NOT_READ else field for use, field in fields.items()}
        if self.kind is LayerKind.PARCELS:
            return plan_parcels(
                installation,
                content,
                town=name,
                crs=crs,
                member=member,
                fields=fields,
                replace=replace,
            )
        return plan_layer(
            installation,
            content,
            name=name or self.usual_name,
            kind=self.kind,
            crs=crs,
            member=member,
            fields=fields,
            types=self._under("type.") if self.kind is LayerKind.DRAIN else {},
            replace=replace,
        )

    def _under(self, prefix: str) -> dict[str, str]:
        found = (name for name in self.said if name.startswith(prefix))
        return {name.removeprefix(prefix): self.said[name] for name in found}
