"""Files that are slow to open hold up no report, and our own faults are not blamed on them."""

import io
import socket
import sys
import threading
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack

import pytest
import requests
from werkzeug.datastructures import FileStorage

from service import limits
from service.enforcement.event_log import attachments
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.photos import safe_copies
from service.toolkit.web.server import create_server
from tests.stories.releases.test_no_room import chosen, shown
from tests.support.bombs import picture

SERVER_THREADS = 8


def test_large_forms_that_await_their_turn_leave_the_threads_to_reports(monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES", 10)
    begun, over = [], threading.Event()

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/large":
            begun.append(environ)
            over.wait(10)
        start_response("204 No Content", [])
        return []

    def serve():
        while not over.is_set():
            server.asyncore.loop(timeout=0.01, map=server._map, count=1)
        server.task_dispatcher.shutdown()
        server.asyncore.close_all(server._map)

    server = create_server(app, "127.0.0.1", 0)
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        pool.submit(serve)
        stack.callback(over.set)
        for _ in range(SERVER_THREADS + 1):
            sender = socket.create_connection(("127.0.0.1", server.effective_port))
            stack.enter_context(sender)
            sender.sendall(b"POST /large HTTP/1.1\r\nContent-Length: 11\r\n\r\n" + bytes(11))
        url = f"http://127.0.0.1:{server.effective_port}/report"
        assert requests.post(url, b"diesel", timeout=5).status_code == 204
        assert len(begun) <= 1


def test_plans_that_are_slow_to_check_cannot_take_every_thread(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(attachments, "is_readable", lambda _: over.wait(10))

    def send():
        return attachments.plans_of([FileStorage(io.BytesIO(picture("PNG", "red")), "plan.png")])

    with ThreadPoolExecutor(SERVER_THREADS) as pool:
        sendings = [pool.submit(send) for _ in range(SERVER_THREADS)]
        turned_away, _ = wait(sendings, 5, FIRST_COMPLETED)
        without_files = attachments.plans_of([])
        over.set()
    assert turned_away and without_files == []
    assert all("in a minute" in str(each.exception()) for each in turned_away)
    assert len(send()) == 1


def test_a_decoder_that_is_stuck_without_working_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "FILE_READING_WALL_SECONDS", 0.05)
    with pytest.raises(TooCostly):
        LimitedProcess().run(time.sleep, 3)


def test_a_photo_waits_out_a_decoder_that_cannot_start(town, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(safe_copies, "_DECODER", LimitedProcess())
        broken.setattr(sys, "executable", "/nowhere/python")
        reporter = town.fill_in_form(photos=chosen("red"))
        town.advance(minutes=1)
    town.advance(minutes=2)
    assert shown(reporter) == 1
