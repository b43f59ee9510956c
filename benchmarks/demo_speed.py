"""Time the demo over HTTP and in Chromium. It needs the `dev` extra, npm and chromium.

python benchmarks/demo_speed.py [PHOTO…]
"""

import functools
import http.client
import http.server
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright

import pocketderm
from pocketderm_bench.speed import drawn_photos
from pocketderm_bench.timing import interleaved
from pocketderm_demo.static_app import write_app
from pocketderm_demo.web_runtime import fetch_runtime

CLIENTS, REQUESTS = 16, 2000

# From the file's arrival to the result on screen, with the button pressed as soon as it shows.
TIME_THE_PAGE = """async () => {
  const shown = (id) => new Promise((done) => {
    const look = () => (document.getElementById(id).hidden ? setTimeout(look) : done());
    look();
  });
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch("../photo")).blob()], "photo"));
  const start = performance.now();
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
  await shown("cropper");
  document.getElementById("check").click();
  await shown("result");
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def post(link: http.client.HTTPConnection, body: bytes) -> None:
    link.request("POST", "/v1/predict", body, {"content-type": "multipart/form-data; boundary=cut"})
    response = link.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(answer)


def time_http(model: pocketderm.Model, photo: Path, address: str, server: psutil.Process) -> None:
    data = photo.read_bytes()
    opening = b'--cut\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'
    body = opening + data + b"\r\n--cut--\r\n"
    link = http.client.HTTPConnection(address)
    times = interleaved(
        {"library": lambda: model.predict(data), "HTTP": lambda: post(link, body)}, 200
    )
    print(f"{photo.name}:", *(f"{name} {ms['median']:.2f} ms;" for name, ms in times.items()))

    def client(_: int) -> None:
        own = http.client.HTTPConnection(address)
        for _ in range(REQUESTS // CLIENTS):
            post(own, body)

    for round_ in (1, 2, 3):
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(client, range(CLIENTS)))
        memory = server.memory_info().rss / 1e6
        print(f"  {round_ * REQUESTS} requests from {CLIENTS} clients: no error, {memory:.0f} MB")


def time_browser(model: pocketderm.Model, photos: list[Path], root: Path) -> None:
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

    write_app(model.path, fetch_runtime(), root / "app")
    handler = functools.partial(Quiet, directory=str(root))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as host, sync_playwright() as p:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        browser = p.chromium.launch(executable_path=shutil.which("chromium"))
        for photo in photos:
            shutil.copyfile(photo, root / "photo")
            page = browser.new_page(viewport={"width": 390, "height": 844})
            page.goto(f"http://127.0.0.1:{host.server_port}/app/")
            page.get_by_text("works offline").wait_for()
            page.locator("#continue").click()
            ms = [page.evaluate(TIME_THE_PAGE) for _ in range(20)]
            print(
                f"{photo.name}: page, first {ms[0]:.0f} ms, median {statistics.median(ms):.0f} ms"
            )
            page.close()
        host.shutdown()


def main() -> None:
    model = pocketderm.load()
    command = [sys.executable, "-m", "pocketderm_cli", "demo", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder:
        photos = [Path(name) for name in sys.argv[1:]] or list(drawn_photos(Path(folder)))
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = urlsplit(server.stdout.readline().split()[1]).netloc
                for photo in photos:
                    time_http(model, photo, address, psutil.Process(server.pid))
            finally:
                server.terminate()
        time_browser(model, photos, Path(folder))


if __name__ == "__main__":
    main()
