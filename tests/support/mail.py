"""E-mail as mail programs write it, posted as SendGrid's Inbound Parse posts it."""

import base64
import html
import io
import json
import uuid
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from string import Template

from PIL import Image

from tests.support.fake_sendgrid import FakeSendGrid

SAMPLES = Path(__file__).parent / "data" / "mail"
REPLIES = sorted(path.stem for path in SAMPLES.glob("*_reply*.eml"))
INBOUND, SPILLS, PAT = "/webhooks/sendgrid/inbound", FakeSendGrid.from_email, "pat@example.org"
SCAN = b"%PDF-1.4\n% an invented signed confirmation\n"


def picture(width=640, height=480, kind="JPEG", color="brown"):
    Image.new("RGB", (width, height), color).save(file := io.BytesIO(), kind)
    return file.getvalue()


def compose(words, subject="", sender=PAT, to=SPILLS, files=(), **headers):
    """`files` are (name, bytes). A header that is None is left out."""
    mail = EmailMessage()
    usual = {"From": sender, "To": to, "Subject": subject, "Message_ID": f"<{uuid.uuid4()}@x.test>"}
    for name, value in (usual | headers).items():
        if value is not None:
            mail[name.replace("_", "-")] = value
    mail.set_content(words)
    for name, content in files:
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail.as_bytes()


def sample(name, at, words="", answering=None, sender=PAT, to=SPILLS):
    """One of tests/support/data/mail. `answering` is an e-mail that the town sent."""
    quoted = answering.text if answering else ""

    def as_html(text):
        # Gmail lets a long link break anywhere.
        return html.escape(text).replace("\n", "<br>\n").replace("/r/", "/r/<wbr>")

    text = Template((SAMPLES / f"{name}.eml").read_text()).substitute(
        id=uuid.uuid4().hex,
        date=format_datetime(at),
        sender=sender,
        to=to,
        words=words,
        words_html=as_html(words),
        subject=answering.subject if answering else "",
        reply_to=answering.reply_to if answering else "",
        quoted=quoted,
        quoted_html=as_html(quoted),
        marked="\n".join(f"> {line}" for line in quoted.split("\n")),
        photo=base64.encodebytes(picture()).decode(),
        logo=base64.encodebytes(picture(320, 96, "PNG", "navy")).decode(),
    )
    plain, _, to_encode = text.encode().partition(b"BASE64:")
    return (plain + base64.encodebytes(to_encode)).replace(b"\n", b"\r\n")


def post_of(raw, sender=PAT, to=SPILLS, **fields):
    """The body and its content type. Unless `fields` say otherwise, the sender's domain signed."""
    usual = {
        "dkim": f"{{@{sender.partition('@')[2]} : pass}}",
        "email": raw,
        "to": to,
        "from": sender,
        "envelope": json.dumps({"to": [to], "from": fields.pop("return_path", sender)}),
        "charsets": '{"to":"UTF-8","subject":"UTF-8","from":"UTF-8"}',
        "SPF": "pass",
    }
    parts = [
        b'--xYzZY\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
        % (name.encode(), value if isinstance(value, bytes) else value.encode())
        for name, value in (usual | fields).items()
        if value is not None
    ]
    return b"".join(parts) + b"--xYzZY--\r\n", "multipart/form-data; boundary=xYzZY"


def deliver(town, raw, status=200, auth=("spillwire", FakeSendGrid.inbound_secret), **fields):
    body, content_type = post_of(raw, **fields)
    url = town.installation.url(INBOUND)
    response = town.client.post(url, data=body, content_type=content_type, auth=auth)
    assert response.status_code == status, response.text[-2000:]
    town.work()
    return response


def answer(town, email, words, program="gmail_reply", sender=None, files=()):
    """Press Reply. No domain signs it, so only the reply address shows whose it is."""
    sender, to = sender or email.to, email.reply_to
    if files:
        raw = compose(words, f"Re: {email.subject}", sender, to, files)
    else:
        raw = sample(program, town.clock.now(), words, email, sender, to)
    deliver(town, raw, sender=sender, to=to, dkim="none", SPF="none")
