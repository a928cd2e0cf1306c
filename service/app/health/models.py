from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Heartbeat(Model):
    __tablename__ = "heartbeats"

    worker: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
