import contextlib
import http.client
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_demo.app import create_app
from pocketderm_export.drawings import draw_skin

FORM = {"content-type": "multipart/form-data; boundary=b"}
OPENING = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'


@pytest.fixture(scope="module")
def client(served):
    with httpx2.Client(base_url=served, trust_env=False, timeout=60) as client:
        yield client


def post(client, content, name="a.jpg", **options):
    return client.post("/v1/predict", files={"photo": (name, content)}, **options)


def test_the_answer_is_the_commands(client, cli, drawn_photo, rash):
    expected = json.loads(cli("predict", drawn_photo.name, "--json", cwd=drawn_photo.parent).stdout)
    assert post(client, drawn_photo.read_bytes(), drawn_photo.name).json() == expected
    answer = post(client, drawn_photo.read_bytes(), params={"heatmap": "true"}).json()
    assert len(answer["heatmap"]) == rash.description.heatmap_size**2


def test_the_model_and_the_api_are_described(client, rash):
    assert client.get("/v1/model").json()["labels"] == list(rash.labels)
    paths = client.get("/openapi.json").json()["paths"]
    assert list(paths) == ["/v1/predict", "/v1/model"]
    assert "multipart/form-data" in paths["/v1/predict"]["post"]["requestBody"]["content"]


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_are_locked_down(client, path):
    response = client.get(path)
    assert response.headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in response.headers["content-security-policy"]
    assert not re.search("https?://", response.text)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ({"files": {"photo": ("a.jpg", b"<html>")}}, 422, "not a photo"),
        ({"files": {"photo": ("a.jpg", b"")}}, 422, "empty"),
        ({"files": {"image": ("a.jpg", b"x")}}, 400, "field 'photo'"),
        ({"content": b"x"}, 415, "multipart"),
        ({"content": b"x", "headers": FORM}, 400, "can't be read"),
        ({"headers": {"origin": "https://elsewhere.example"}}, 403, "other sites"),
        ({"headers": {"origin": "http://127.0.0.1:1"}}, 403, "other sites"),
        ({"headers": {"origin": "null"}}, 403, "other sites"),
        ({"headers": {"host": "localhost.example"}}, 403, "answers only as"),
    ],
)
def test_refusals_name_the_cause(client, options, status, cause):
    response = client.post("/v1/predict", **options)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_upload_is_refused_before_its_end(served, chunked):
    with contextlib.closing(
        http.client.HTTPConnection(urlsplit(served).netloc, timeout=30)
    ) as link:
        link.putrequest("POST", "/v1/predict")
        link.putheader(*next(iter(FORM.items())))
        link.putheader(
            *(("transfer-encoding", "chunked") if chunked else ("content-length", 10**9))
        )
        link.endheaders()
        for chunk in [OPENING, *[bytes(10**6)] * 51] if chunked else []:
            link.send(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        response = link.getresponse()
        assert response.status == 413
        assert b"50 MB" in response.read()


@given(
    st.lists(
        st.sampled_from([OPENING, b"\r\n--b--\r\n", b"\r\n"]) | st.binary(max_size=9), max_size=5
    )
)
def test_any_body_gets_a_4xx_with_a_cause(client, parts):
    response = client.post("/v1/predict", content=b"".join(parts), headers=FORM)
    assert response.status_code in (400, 422)
    assert response.json()["error"]


def test_uploads_never_touch_the_disk(rash, tmp_path, monkeypatch):
    draw_skin("ring", (1000, 1000)).save(tmp_path / "large.bmp")
    monkeypatch.setattr(tempfile, "TemporaryFile", None)  # what a spooled file rolls over to
    with TestClient(create_app(rash), base_url="http://127.0.0.1") as client:
        assert post(client, (tmp_path / "large.bmp").read_bytes()).status_code == 200


def test_clients_at_once_get_their_own_answers(client, vectors, rash):
    files = sorted(vectors.glob("*.png")) * 4
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda file: post(client, file.read_bytes()).json(), files))
    assert [answer["novelty"] for answer in answers] == [rash.predict(f).novelty for f in files]


def test_a_port_in_use_is_named(served, cli):
    done = cli("demo", "--port", urlsplit(served).port, timeout=60)
    assert done.returncode == 1
    assert "give another --port" in done.stderr
