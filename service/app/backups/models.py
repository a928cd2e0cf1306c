from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class DatabaseIdentity(Model):
    """Where the rows were when they were last in use. One row, and only on PostgreSQL."""

    __tablename__ = "database_identity"

    identity: Mapped[str] = mapped_column(primary_key=True)
