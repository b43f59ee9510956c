"""The head, middle and tail of a long-tailed set of labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pocketderm_train.samples import Sample


def subsets_of(samples: Sequence[Sample]) -> dict[str, list[str]]:
    """The labels in thirds, from the commonest to the rarest. The head takes a spare one first."""
    counts = Counter(sample.label for sample in samples)
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    thirds = (third.tolist() for third in np.array_split(ranked, 3))
    return dict(zip(("head", "middle", "tail"), thirds, strict=True))
