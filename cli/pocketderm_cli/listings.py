"""`predict`'s three ways of printing. Each prints a photo's answer as soon as it has it."""

import csv
import json
import sys
import textwrap
from importlib import resources
from typing import Any

from pocketderm import Description, Result, Verdict
from pocketderm.text import inert
from pocketderm_cli.terminal import complain, printable


class Listing:
    def __init__(self, description: Description) -> None:
        self.description = description

    def result(self, file: str, result: Result) -> None:
        self.record({"file": file} | result.to_json())

    def error(self, file: str, message: str) -> None:
        self.record({"file": file, "error": message})

    def record(self, fields: dict[str, Any]) -> None:
        """Print one photo's fields, for a program to read."""

    def finish(self) -> None:
        """Print whatever follows the last photo."""


class JsonLines(Listing):
    def record(self, fields: dict[str, Any]) -> None:
        print(json.dumps(fields), flush=True)


class Csv(Listing):
    def __init__(self, description: Description) -> None:
        super().__init__(description)
        classes = [f"p_{label}" for label in description.labels]
        columns = [
            "file",
            "verdict",
            "label",
            "candidates",
            *classes,
            "novelty",
            "problems",
            "error",
        ]
        # UTF-8 whatever the system's code page, so that a name in any script survives.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        self._writer = csv.DictWriter(sys.stdout, columns, lineterminator="\n")
        self._writer.writerow({column: inert(column) for column in columns})

    def record(self, fields: dict[str, Any]) -> None:
        fields |= {f"p_{label}": p for label, p in fields.pop("probabilities", {}).items()}
        self._writer.writerow({column: _cell(value) for column, value in fields.items()})
        sys.stdout.flush()


def _cell(value: object) -> object:
    text = "|".join(value) if isinstance(value, list) else value
    return inert(text) if isinstance(text, str) else text


class Text(Listing):
    """For a person: it shows no rejected guess, and says what to do next."""

    def __init__(self, description: Description) -> None:
        super().__init__(description)
        self._advice = json.loads((resources.files("pocketderm") / "advice.json").read_bytes())
        self._names = dict(zip(description.labels, description.display_names, strict=True))
        self._answered = False

    def result(self, file: str, result: Result) -> None:
        advice = self._advice
        found = [f"{self._names[c]} {result.probabilities[c]:.0%}" for c in result.candidates]
        details = ", ".join([*found, *result.problems])
        print(printable(f"{file}: {result.verdict}" + (f": {details}" if details else "")))
        named = {label.lower() for label in result.candidates}
        known = [condition for condition in advice["conditions"] if named & {*condition["labels"]}]
        urgent = [condition for condition in known if "level" in condition]
        verdict = advice["verdicts"][result.verdict]
        lead = {
            Verdict.MATCH: [condition["text"] for condition in known],
            Verdict.UNKNOWN: [f"{verdict['title']}."],
            Verdict.RETAKE: [advice["problems"][problem] for problem in result.problems],
        }
        words = [*lead.get(result.verdict, ()), verdict["text"]]
        if result.verdict is not Verdict.RETAKE:
            level = advice["levels"][urgent[0]["level"] if urgent else "routine"]
            words += [f"{level['title']}.", *(advice["notes"][c["note"]] for c in urgent)]
        _paragraph(" ".join(words), indent="  ")
        self._answered = True

    def error(self, file: str, message: str) -> None:
        complain(f"{file}: {message}")

    def finish(self) -> None:
        if self._answered:
            print()
            expects = f"The {self.description.name} model expects {self.description.expects}."
            _paragraph(" ".join([self._advice["disclaimer"], expects, *self._advice["always"]]))


def _paragraph(text: str, indent: str = "") -> None:
    lines = textwrap.fill(printable(text), 80, initial_indent=indent, subsequent_indent=indent)
    print(lines, flush=True)
