"""A TOML file that folds many diagnoses into a few labels, and sets some aside."""

import dataclasses
import difflib
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pocketderm_train.errors import DataError
from pocketderm_train.samples import LeftOut, Reason, Sample, name_key

UNKNOWN, IGNORE, REST = "unknown", "ignore", "*"

_TYPO_LIKENESS = 0.85
_MAX_NAMED = 10


@dataclass(frozen=True)
class LabelMap:
    file: Path
    targets: dict[str, str]
    """For each diagnosis as the file spells it: a label, `UNKNOWN` or `IGNORE`."""

    def target(self, diagnosis: str) -> str | None:
        key = name_key(diagnosis)
        named = (target for name, target in self.targets.items() if name_key(name) == key)
        return next(named, self.targets.get(REST))

    def apply(self, samples: Sequence[Sample]) -> tuple[list[Sample], list[LeftOut]]:
        """The diagnosis becomes the condition. Photos that the data calls unknown stay so."""
        counts = Counter(sample.label for sample in samples if sample.split != UNKNOWN)
        self._refuse_gaps(counts, self.absent(samples))
        targets = {label: self.target(label) for label in {sample.label for sample in samples}}
        kept, ignored = [], []
        for sample in samples:
            target = targets[sample.label]
            if target == IGNORE:
                ignored.append(LeftOut(sample.image, Reason.IGNORED, sample.label))
            elif target is None or UNKNOWN in (target, sample.split):
                kept.append(dataclasses.replace(sample, split=UNKNOWN))
            else:
                condition = sample.condition or sample.label
                kept.append(dataclasses.replace(sample, label=target, condition=condition))
        return kept, ignored

    def absent(self, samples: Sequence[Sample]) -> list[str]:
        """The diagnoses that the map names and the data lacks."""
        present = {REST, *map(name_key, {sample.label for sample in samples})}
        return [name for name in self.targets if name_key(name) not in present]

    def _refuse_gaps(self, counts: Counter[str], absent: Sequence[str]) -> None:
        named = set(map(name_key, self.targets))
        rest = {name_key(n): n for n, _ in counts.most_common() if name_key(n) not in named}
        for name in absent:
            if alike := difflib.get_close_matches(name_key(name), rest, 1, _TYPO_LIKENESS):
                raise DataError(
                    f"{self.file}: the data has no '{name}', but has '{rest[alike[0]]}'; "
                    "correct the spelling, or name both"
                )
        if rest and REST not in self.targets:
            names = [f"{name} ({counts[name]})" for name in rest.values()]
            more = f" and {len(names) - _MAX_NAMED} more" if names[_MAX_NAMED:] else ""
            raise DataError(
                f"{self.file} has no place for {', '.join(names[:_MAX_NAMED])}{more}; "
                f'name them, or put "{REST}" where all the rest belong'
            )


def read_label_map(file: Path) -> LabelMap:
    """Each key is a label, `unknown` or `ignore`, and its value lists diagnoses."""
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise DataError(f"{file}: not valid TOML ({error})") from error
    targets, seen = {}, dict[str, str]()
    for target, names in table.items():
        if not (target.strip() and isinstance(names, list) and all(type(n) is str for n in names)):
            raise DataError(f"{file}: '{target}' must list diagnoses, as in acne = [\"Acne\"]")
        for name in names:
            if (earlier := seen.setdefault(name_key(name), target)) != target:
                raise DataError(f"{file}: '{name}' is under both {earlier} and {target}")
            special = name_key(target) in (UNKNOWN, IGNORE)
            targets[name.strip()] = name_key(target) if special else target
    return LabelMap(file, targets)
