from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Upload(Model):
    """A file between its preview and its import."""

    __tablename__ = "uploads"

    #: Random and never reused, so that an old preview cannot confirm a newer file.
    token: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    filename: Mapped[str]
    replace: Mapped[bool]
    actor: Mapped[str]
    uploaded_at: Mapped[datetime]
    #: Emptied once it is imported.
    content: Mapped[bytes]
    #: The counts, once it is imported.
    outcome: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
