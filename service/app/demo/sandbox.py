"""The demo's provider. It writes each message to a table, and nothing leaves the machine."""

from datetime import datetime
from functools import partial

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.installation import Installation, Transaction
from service.core.outbox.models import Message, Status
from service.core.outbox.receipts import Receipt, apply_receipt
from service.core.providers.sending import Channel, Outgoing, Senders


class SandboxModel(DeclarativeBase):
    """Apart from the service's own metadata, so that no migration knows these tables."""

    type_annotation_map = Model.type_annotation_map


class SandboxMessage(SandboxModel):
    """A text, a call or an e-mail, as its phone or inbox holds it."""

    __tablename__ = "sandbox_items"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    channel: Mapped[Channel]
    address: Mapped[str]
    #: Sent from this address, and not to it.
    own: Mapped[bool] = mapped_column(default=False)
    subject: Mapped[str] = mapped_column(default="")
    text: Mapped[str]
    #: The outbox's row. A reply that is given within a webhook has none.
    message_id: Mapped[int | None]
    #: For a call, what was spoken back after a key was pressed.
    spoken_back: Mapped[str] = mapped_column(default="")

    files: Mapped[list["Enclosure"]] = relationship(lazy="selectin")


class Enclosure(SandboxModel):
    __tablename__ = "sandbox_files"

    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(sa.ForeignKey("sandbox_items.id"), index=True)
    filename: Mapped[str]
    content_type: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)


def open_sandbox(installation: Installation) -> Senders:
    SandboxModel.metadata.create_all(installation.database.engine)
    return dict.fromkeys(Channel, partial(_send, installation))


def deliver(installation: Installation) -> None:
    """Give the receipts that a real provider would. A call has none until a key is pressed."""
    with installation.writing() as tx:
        sent = sa.select(Message.id).where(
            Message.status == Status.SENT, Message.channel != Channel.VOICE
        )
        for message_id in tx.session.scalars(sent).all():
            apply_receipt(tx, Receipt(message_id, Status.DELIVERED, "delivered"))


def latest_id(tx: Transaction) -> int:
    return tx.session.scalar(sa.select(sa.func.max(SandboxMessage.id))) or 0


def _send(installation: Installation, outgoing: Outgoing) -> str:
    with installation.writing() as tx:
        item = SandboxMessage(
            at=tx.now,
            channel=outgoing.channel,
            address=outgoing.address,
            subject=outgoing.subject,
            text=outgoing.text,
            message_id=outgoing.id,
            files=[Enclosure(**vars(file)) for file in outgoing.files],
        )
        tx.session.add(item)
    return f"sandbox-{item.id}"
