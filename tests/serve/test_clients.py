"""Keys, and clients that leave or stall. Every server here listens on the loopback address."""

import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from unittest.mock import Mock

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient

import cutlens
from cutlens.serve import listening
from cutlens.serve.app import create_app


@pytest.fixture
def served(cli, bundle, monkeypatch):
    """Runs the command as if off this computer, and gives a client of what it would serve."""
    monkeypatch.setattr(listening, "is_loopback", lambda _: False)
    monkeypatch.setattr(listening, "serve", serve := Mock())

    def start(*options):
        result = cli("serve", bundle, "--port", 0, *options)
        return result, TestClient(serve.call_args[0][0])

    return start


def test_off_this_computer_a_random_key_is_needed(served):
    result, client = served()
    key = re.search(r"/\?key=(\S{22}) ", result.out)[1]
    assert "█" in result.err and key not in served()[0].out
    for path in ("/", "/upload/page.js", "/api/models", "/openapi.json", "/?key=wrong", "/?key=羊"):
        assert client.get(path).status_code == 401
    assert client.post("/api/predict", files={"photos": b"a"}).status_code == 401
    assert not client.cookies
    assert client.get("/api/models", headers={"Authorization": f"Bearer {key}"}).status_code == 200
    client.cookies.clear()
    assert (
        client.get(f"/?key={key}").status_code == client.get("/upload/page.js").status_code == 200
    )


def test_scripts_can_set_the_key_or_do_without(served, monkeypatch):
    assert served("--no-key")[1].get("/").status_code == 200
    monkeypatch.setenv("CUTLENS_KEY", "our-own-key")
    client = served()[1]
    assert [client.get(path).status_code for path in ("/", "/?key=our-own-key")] == [401, 200]
    assert served("--key", "a;b")[0].status == 2


@contextmanager
def running(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    with listening.open_port("127.0.0.1", 0) as port:
        (thread := threading.Thread(target=server.run, args=([port],))).start()
        try:
            yield port.getsockname()
        finally:
            server.should_exit = True
            thread.join()


def test_work_stops_when_its_client_leaves(bundle, mutton_folders):
    model, began, calls = cutlens.load(bundle), threading.Event(), []
    explain = model.explain

    def slowly(*arguments, **options):
        calls.append(began.set())
        time.sleep(0.3)
        return explain(*arguments, **options)

    model.explain = slowly
    files = [("photos", (mutton_folders / "loin/piece-1/shot-1.jpg").read_bytes())] * 30
    form = httpx.Request("POST", "http://localhost/api/predict", files=files)
    head = "".join(f"{name}: {value}\r\n" for name, value in form.headers.items())
    app = create_app([model], max_megabytes=10, is_local=True, key=None)
    with running(app) as address, socket.create_connection(address) as client:
        client.sendall(f"POST /api/predict HTTP/1.1\r\n{head}\r\n".encode() + form.read())
        assert began.wait(60)
    assert 1 <= len(calls) < 10


def test_ctrl_c_does_not_wait_for_a_stalled_upload(bundle):
    command = [sys.executable, "-m", "cutlens", "serve", bundle, "--port", "0"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        try:
            url = httpx.URL(re.search(r"http://\S+", process.stdout.readline())[0])
            with socket.create_connection((url.host, url.port)) as client:
                client.sendall(
                    b"POST /api/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n"
                    b"Expect: 100-continue\r\nContent-Type: multipart/form-data; boundary=x\r\n\r\n"
                )
                assert b"100 Continue" in client.recv(100)
                process.send_signal(signal.SIGINT)
                assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)
        finally:
            process.kill()
