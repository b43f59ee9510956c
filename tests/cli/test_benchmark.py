import json


def test_the_report_has_every_figure(cli, drawn_photo, rash):
    done = cli("benchmark", "--peers", "--json", "--runs", 2, "--photo", drawn_photo)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["size_bytes"] == rash.path.stat().st_size
    assert min(report[key] for key in ("macs", "parameters", "peak_memory_bytes")) > 500_000
    assert report["cold_start"]["predict_ms"] > 0
    (photo,) = report["photos"]
    assert list(photo["ms"]) == [
        "bare decode",
        "decode",
        "network",
        "total",
        "Pillow + PyTorch",
        "OpenCV + ONNX Runtime",
        "the same, with reduced decoding",
    ]
    assert all(0 < ms["median"] <= ms["p95"] for ms in photo["ms"].values())


def test_the_table(cli, drawn_photo):
    done = cli("benchmark", "--runs", 1, "--photo", drawn_photo, "--engine", "onnx")
    for words in ("onnx 1.", "MACs", "cold start", "spots.jpg, 640x480, n = 1", "p95"):
        assert words in done.stdout
