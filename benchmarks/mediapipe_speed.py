"""Time MediaPipe's ImageClassifier beside `predict`, with the same model file.

It needs pocketderm and mediapipe in one environment. MediaPipe is reported to send usage metrics,
so this runs only where there is no network:

unshare --net python benchmarks/mediapipe_speed.py PHOTO…
"""

import functools
import socket
import sys

import pocketderm
from pocketderm_bench.timing import interleaved


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("run this under `unshare --net`")
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    model = pocketderm.load()
    options = vision.ImageClassifierOptions(BaseOptions(model_asset_path=str(model.path)))
    with vision.ImageClassifier.create_from_options(options) as classifier:

        def classify(photo: str) -> object:
            return classifier.classify(mediapipe.Image.create_from_file(photo))

        for photo in sys.argv[1:]:
            calls = {"ours": model.predict, "MediaPipe": classify}
            times = interleaved({k: functools.partial(f, photo) for k, f in calls.items()}, 50)
            ours, theirs = (times[name]["median"] for name in calls)
            print(f"{photo}: {ours:.1f} ms; MediaPipe {theirs:.1f} ms, {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
