"""Input that is far too large, too deep, or small only until it is opened."""

import io
import os
import socket
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from service import limits
from service.app.backups import archive
from service.app.cli import spillwire
from service.core.errors import Refusal
from service.core.settings import load_town
from service.places.map_files.reading import read_map, under_a_cap
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.photos import reasons
from service.toolkit.spreadsheets.reading import Column, read_table
from tests.support import bombs
from tests.support.processes import Server
from tests.support.town import DIESEL, assert_says

MEGABYTE = limits.MEGABYTE
DEEP = b"[" * 200_000
MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}


def form_around_a_photo(megabytes):
    """In pieces, with words on both sides of the file."""
    part = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'.format
    yield f"{part('description', '')}Gasoline in the drain {megabytes}\r\n".encode()
    yield part("photos", '; filename="a.jpg"').encode()
    yield from [bytes(MEGABYTE)] * megabytes
    yield f"\r\n{part('location', '')}7 Conceição Way\r\n--b--\r\n".encode()


class Declared:
    """Sent with a Content-Length, as a browser sends it, without being joined in memory."""

    def __init__(self, pieces):
        self._pieces = list(pieces)
        self.len = sum(map(len, self._pieces))

    def __iter__(self):
        return iter(self._pieces)


def answer_to(server, request):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read().decode()


def peak_megabytes(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="It reads memory from /proc")
def test_a_server_refuses_every_bomb_in_little_memory_and_still_takes_a_report(town):
    desk = town.staff("/staff/imports")
    csrf_token = desk.page.select_one("[name=csrf_token]")["value"]
    town.worker_is_up = False
    with Server(town.environ) as server, server.client() as public, server.client() as staff:
        api = {"Authorization": f"Bearer {town.token}", "Content-Type": "application/json"}
        staff.cookies.set("spillwire", desk.client.get_cookie("spillwire").value)
        at_rest = peak_megabytes(server)

        def refused(status, path, *phrases, client=public, **request):
            response = client.post(path, **request)
            assert response.status_code == status, response.text[-2000:]
            assert_says(" ".join(response.text.split()), *phrases)

        refused(413, "/api/v1/releases", "1 MB", data=bytes(30 * MEGABYTE), headers=api)
        refused(413, "/api/v1/releases", "1 MB", data=iter([bytes(MEGABYTE)] * 30), headers=api)
        refused(400, "/api/v1/releases", "too deeply", data=DEEP, headers=api)
        signed = town.sendgrid.sign(DEEP)
        refused(400, "/webhooks/sendgrid/events", data=DEEP, headers=signed)
        typed = {"Content-Type": "application/x-www-form-urlencoded"}
        refused(413, "/report", "1 MB", data=b"a=&" * 10 * MEGABYTE, headers=typed)
        refused(413, "/report", "2,000 fields", files=[("photos", ("a", b"x"))] * 2_500)
        too_much = form_around_a_photo(101)
        refused(413, "/wetlands/file/permit", "100 MB", data=too_much, headers=MULTIPART)

        post = b"POST /report HTTP/1.1\r\nHost: x\r\n"
        endless = answer_to(server, post + b"Content-Length: 9999999999\r\n\r\n")
        assert_says(endless, " 413 ", "nobody has been told", "call dispatch", "default-src")
        chunked = post + b"Transfer-Encoding: chunked\r\n\r\n"
        assert " 400 " in answer_to(server, chunked + b"0" * (limits.HEADER_BYTES + 1))

        for content, phrase in [
            (bombs.declaring(bombs.workbook(""), 2**31), "expands to more than 100 MB"),
            (bombs.workbook("", method=zipfile.ZIP_BZIP2), "damaged"),
            (bombs.workbook(f"<row>{'<c/>' * 8_100_000}</row>"), "2,000,000 cells"),
            (bombs.laughs(), "XML entities"),
            (bombs.echoing_cell(), "20,000,000 characters"),
            (b"name,body\n" + b"," * 2_000_000 + b"a", "2,000,000 cells"),
        ]:
            upload = {"data": {"kind": "contacts", "csrf_token": csrf_token}}
            refused(422, "/staff/imports", phrase, client=staff, files={"file": content}, **upload)

        pictures = (bombs.png(), bombs.gif(), bombs.heic(), bombs.tiff(), bombs.tiff(8, 32_768))
        files = [("photos", content) for content in pictures]
        page = public.post("/report", data={"description": "Mud in the street"}, files=files)
        give_up_at = time.monotonic() + 60
        while "on its way" in page.text or "on their way" in page.text:
            assert time.monotonic() < give_up_at
            time.sleep(0.2)
            page = public.get(page.url)
        assert_says(page.text, "(4 files)", reasons.TOO_MANY_PIXELS, reasons.DAMAGED)

        sent = Declared(form_around_a_photo(120))
        page = public.post("/report", data=sent, headers=MULTIPART)
        assert_says(page.text, "is saved, but its photos", "100 MB")
        assert "is saved" in public.post("/report", data={"description": DIESEL}).text

        def fire_has_heard_of(*phrases):
            heard = " ".join(each.body for each in town.twilio.texts if each.to == town.fire.phone)
            return all(phrase in heard.lower() for phrase in phrases)

        town.twilio.wait_for(lambda: fire_has_heard_of("gasoline", "7 concei", "diesel"), 30)
        assert peak_megabytes(server) - at_rest < 100
    assert "Traceback" not in server.log


def test_a_decoder_that_runs_wild_costs_only_its_own_process(monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "a secret")
    monkeypatch.setattr(limits, "DECODER_SECONDS", 0)
    confined = LimitedProcess()
    try:
        for wild in [(bytearray, limits.DECODER_MEMORY_BYTES), (os.abort,), (sum, range(10**12))]:
            with pytest.raises(TooCostly):
                confined.run(*wild)
        with pytest.raises(ValueError, match="invalid literal"):
            confined.run(int, "x")
        assert confined.run(os.getenv, "TWILIO_AUTH_TOKEN") is None
    finally:
        confined.close()


def test_a_table_stops_being_read_at_its_limit_of_rows_and_blank_ones_are_free(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 100)
    columns = [Column("name", required=True)]
    assert len(read_table(b"name\nPat\n" + b",\n" * 200, columns).rows) == 1
    with pytest.raises(Refusal, match="over 100 rows"):
        read_table(b"name\n" + b"Pat\n" * 200, columns)


def test_a_map_that_is_too_deep_or_expands_hugely_is_refused_unread():
    town, filler = load_town("rockport"), bytes(5 * MEGABYTE)
    collection = b'{"type": "FeatureCollection", "features": [%b]}'
    for content, cause in [
        (DEEP, "no map that can be read"),
        (collection % (DEEP + DEEP.replace(b"[", b"]")), "damaged"),
        (bombs.zipped({"a.geojson": filler}), "expands over 500 times"),
        (bombs.zipped({"a.shp": b"", "a.dbf": filler}), "expands over 500 times"),
        (bombs.declaring(bombs.zipped({"a.shp": b"", "a.dbf": b""}), 2**31), "500 MB"),
        (bombs.zipped({"a.geojson": b"{}"}, zipfile.ZIP_BZIP2), "compression is unusual"),
    ]:
        with pytest.raises(Refusal, match=cause):
            under_a_cap(read_map, town, content)


def test_a_backup_that_would_fill_the_disk_is_refused_before_anything_is_written(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("", (), {"free": 1000 * MEGABYTE}))
    manifest = b"""{"format": "spillwire-backup", "version": 1, "schema": "0001", "records": 0,
        "taken_at": "2027-01-01T00:00:00Z", "sha256": {}}"""
    parts = {"manifest.json": manifest, "heads.txt": b"", "spillwire.db": b"SQLite format 3\0"}
    (folder := tmp_path / "unpacked").mkdir()
    for content, cause in [
        (bombs.zipped(parts | {"spillwire.db": bytes(MEGABYTE)}), "is not a database"),
        (
            bombs.declaring(
                bombs.zipped(parts | {"spillwire.db": parts["spillwire.db"] * 999}), 2**31
            ),
            "expands to 2,048 MB, and the disk has 1,000 MB free",
        ),
        (bombs.zipped(parts | {"heads.txt": bytes(2 * MEGABYTE)}), "damaged"),
        (bombs.zipped(parts, zipfile.ZIP_BZIP2), "unusual compression"),
        (bombs.zipped(parts | {"manifest.json": b'{"x": ' + DEEP}), "not a Spillwire backup"),
    ]:
        (file := tmp_path / "backup.zip").write_bytes(content)
        with pytest.raises(Refusal, match=cause):
            archive.unpack(file, folder)
        assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [(DEEP, "Line 1 is not UTF-8 JSON"), (b" " * 3 * MEGABYTE, "Line 1 is over 1 MB")],
    ids=["deep", "long"],
)
def test_triage_refuses_a_line_that_is_too_deep_or_too_long(line, cause):
    with pytest.raises(Refusal, match=cause):
        CliRunner().invoke(spillwire, "triage", io.BytesIO(line), catch_exceptions=False)
