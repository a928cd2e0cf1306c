"""The manual's own proxy configuration, in a real nginx."""

import io
import random

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from tests.support.nginx import NGINX, nginx
from tests.support.processes import Client, free_port
from tests.support.serving import serving
from tests.support.town import DIESEL, link_in

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


def photo_past_nginxs_usual_limit():
    noise, photo = random.Random(1).randbytes(3 * 640 * 640), io.BytesIO()
    Image.frombytes("RGB", (640, 640), noise).save(photo, "PNG", compress_level=0)
    return photo.getvalue()


@pytest.mark.slow
def test_a_report_a_webhook_and_a_private_link_pass_through_nginx_under_a_path(make_town, tmp_path):
    port, upstream = free_port(), free_port()
    public = f"https://127.0.0.1:{port}/spills"
    town = make_town(SPILLWIRE_PUBLIC_URL=public)
    client = Client(public)
    client.verify = str(tmp_path / "fullchain.pem")

    with nginx(tmp_path, port, upstream, "/spills"), client:
        with serving(town.app, upstream):
            form = client.get(public)
            assert form.url == f"{public}/report"
            assert client.get("/at").url == f"{public}/at/"
            style = BeautifulSoup(form.text, "html.parser").select_one("[rel=stylesheet]")["href"]
            assert client.get(f"https://127.0.0.1:{port}{style}").ok

            files = {"photos": ("slick.png", photo_past_nginxs_usual_limit())}
            receipt = client.post("/report", data={"description": DIESEL}, files=files)
            assert receipt.url.startswith(f"{public}/r/") and "R-2027-0001" in receipt.text
            town.work()
            link = link_in(town.fire.expect_text("diesel").body)
            assert "diesel" in client.get(link).text
            client.get("/report", headers={"Referer": link})

            hook = f"{public}/webhooks/twilio/sms"
            ack = {"MessageSid": "SM1", "From": town.fire.phone, "Body": "ACK"}
            assert client.post(hook, data=ack).status_code == 403
            signature = {"X-Twilio-Signature": town.twilio.sign(hook, ack)}
            assert "R-2027-0001" in client.post(hook, data=ack, headers=signature).text
        assert town.rows("SELECT body FROM pages WHERE acknowledged_via = 'text'") == [("fire",)]

        down = client.post(link)
        assert down.status_code == 502 and "Call 911" in down.text

    logs = "".join(each.read_text() for each in tmp_path.glob("*.log"))
    assert '"/spills/p/PRIVATE" 200' in logs and '"/spills/p/PRIVATE" 502' in logs
    for private in (link, receipt.url):
        assert private.partition("?")[0][-20:] not in logs
