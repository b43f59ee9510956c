"""No command but `train` tries to reach anything, by Python's sockets or by a library's own."""

import shutil
import subprocess
import sys

import httpx2
import psutil
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on the PATH")


def attempts(log):
    lines = log.read_text(errors="replace").splitlines()
    assert any(sys.executable in line for line in lines), "nothing was traced"
    return [line for line in lines if "AF_INET" in line]


def test_the_wiretap_sees_and_stops_an_attempt(wiretap, tmp_path):
    program = (
        "import socket; own = socket.create_server(('127.0.0.1', 0));"
        "socket.create_connection(own.getsockname())"
    )
    command = [*wiretap(tmp_path / "log"), sys.executable, "-c", program]
    assert b"PermissionError" in subprocess.run(command, capture_output=True).stderr
    assert len(attempts(tmp_path / "log")) == 1


@pytest.mark.parametrize("engine", ["litert", "onnx"])
def test_predict(cli, wiretap, drawn_photo, tmp_path, engine):
    done = cli("predict", drawn_photo, "--engine", engine, under=wiretap(tmp_path / "log"))
    assert (done.returncode, attempts(tmp_path / "log")) == (0, [])


def test_evaluate(cli, wiretap, trained, tmp_path):
    arguments = [trained, trained.parent / "data", "--out", tmp_path, "--scorers"]
    corruptions = ["--corruptions", "--sample-size", 1, "--cache-gb", 0]
    done = cli("evaluate", *arguments, *corruptions, under=wiretap(tmp_path / "log"))
    assert (done.returncode, attempts(tmp_path / "log")) == (0, [])


def test_export(exported):
    assert attempts(exported[0].parent / "export.log") == []


def test_demo(wiretap, drawn_photo, tmp_path):
    command = [*wiretap(tmp_path / "log"), sys.executable, "-m", "pocketderm_cli", "demo"]
    with psutil.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as tap:
        try:
            url = tap.stdout.readline().split()[1]
            with httpx2.Client(base_url=url, trust_env=False) as client:
                client.get("/").raise_for_status()
                answer = client.post("/v1/predict", files={"photo": drawn_photo.read_bytes()})
        finally:
            for server in tap.children():
                server.terminate()
    assert (answer.status_code, attempts(tmp_path / "log")) == (200, [])
