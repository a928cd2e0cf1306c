from datetime import time

from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class DrillSchedule(Model):
    """At most one row: when in each month a drill is sent."""

    __tablename__ = "drill_schedule"

    day_of_month: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    at: Mapped[time]
