"""The description's place in a model file, and the checksum that covers the whole file.

The description is one line of JSON in the format's own metadata. It opens with three fixed-width
fields, so a host finds it with a byte search and checks the file before an engine parses any of it.
"""

import hashlib
import json
import re

from pocketderm.description import FORMAT_VERSION, Description, check_format_version
from pocketderm.errors import ModelError

METADATA_KEY = "pocketderm"

_VERSION = re.compile(rb'\{"pocketderm_format":(\d{1,9}),')
_SEAL = re.compile(rb'"file_size":"(?P<size>\d{12})","sha256":"(?P<digest>[0-9a-f]{64})"')
_BLANK_DIGEST = b"0" * 64


def unsealed_text(description: Description) -> str:
    """The line to store in a model's metadata. `seal` then fills in its size and checksum."""
    header = {"pocketderm_format": FORMAT_VERSION, "file_size": "0" * 12, "sha256": "0" * 64}
    return json.dumps(header | description.to_json(), separators=(",", ":")) + "\n"


def seal(data: bytes) -> bytes:
    """Write a finished file's size and SHA-256 into its description, moving no other byte."""
    _, fields = _find_header(data)
    sealed = bytearray(data)
    sealed[slice(*fields.span("size"))] = b"%012d" % len(data)
    sealed[slice(*fields.span("digest"))] = _digest(sealed, fields)
    return bytes(sealed)


def read_description(data: bytes) -> Description:
    """The description of a model file that is whole and unchanged since export."""
    start, fields = _find_header(data)
    if len(data) < int(fields["size"]):
        raise ModelError(
            f"truncated: it has {len(data):,} of {int(fields['size']):,} bytes; copy it again"
        )
    if _digest(data, fields) != fields["digest"]:
        raise ModelError("damaged, or changed since export: its checksum is wrong; copy it again")
    try:
        return Description.from_json(json.loads(data[start : data.index(b"\n", start)]))
    except (ValueError, RecursionError) as error:
        raise ModelError("damaged: its description is not valid JSON") from error


def _find_header(data: bytes) -> tuple[int, re.Match[bytes]]:
    version = _VERSION.search(data)
    if not version:
        raise ModelError(
            "not a pocketderm model (it holds no description): make one with `pocketderm export`"
            if data
            else "the file is empty"
        )
    check_format_version(int(version[1]))
    fields = _SEAL.match(data, version.end())
    if not fields:
        raise ModelError("damaged or truncated: its checksum can't be read; copy it again")
    return version.start(), fields


def _digest(data: bytes | bytearray, fields: re.Match[bytes]) -> bytes:
    start, end = fields.span("digest")
    digest = hashlib.sha256(memoryview(data)[:start])
    digest.update(_BLANK_DIGEST)
    digest.update(memoryview(data)[end:])
    return digest.hexdigest().encode()
