"""Time the networks of several model files in one interleaved run, on one thread.

python benchmarks/compare_files.py MODEL…
"""

import functools
import sys

import pocketderm
from pocketderm.photo import read_photo
from pocketderm_bench.timing import interleaved
from pocketderm_export.drawings import draw_skin

picture = draw_skin("spots", (640, 480))
calls = {}
for name in sys.argv[1:]:
    model = pocketderm.load(name)
    calls[name] = functools.partial(
        model.engine, read_photo(picture, model.input_size).pixels[None]
    )
for name, ms in interleaved(calls, 1000).items():
    print(f"{name}: median {ms['median']:.2f} ms, p95 {ms['p95']:.2f} ms")
