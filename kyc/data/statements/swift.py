"""The fields of SWIFT's text messages, with or without their envelopes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kyc.data.importing.tables import bounded_lines, open_text
from kyc.errors import Refused

MAX_FIELD_LINES = 1000
END = "-"  # the tag that closes a message
HEADER = "{"  # the tag of a line of its envelope

_TAG = re.compile(r":(\d\d[A-Z]?|NS):")
_TAGS = "13C 13D 20 21 23B 23E 25 25P 26T 28 28C 32A 33B 34F 36 50A 50F 50K 51A 52A 52D 53A 53B 53D 54A 54B 54D 55A"
_TAGS += " 55B 55D 56A 56C 56D 57A 57B 57C 57D 59 59A 59F 60F 60M 61 62F 62M 64 65 70 71A 71F 71G 72 77B 86 90C 90D NS"
_KNOWN = frozenset(_TAGS.split())
_END = re.compile(r"-(?:\}|XXX$|$)")
_ENVELOPE = re.compile(r"\$?\{[1-5]:|\$\s*$")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f]")


class Field(NamedTuple):
    line: int
    tag: str
    lines: list[str]


def fields_of(path: Path, encoding: str | None) -> Iterator[Field]:
    field: Field | None = None
    for number, line in _lines(path, encoding):
        start = line[:1]
        tag = _TAG.match(line) if start == ":" else None
        # Text wraps anywhere, so a line of it may begin as a tag does, as in a time of ":12:30".
        is_tag = tag and (tag[1] in _KNOWN or not field or field.tag != "86")
        ends = start == "-" and _END.match(line.rstrip())
        if not (is_tag or ends or (start in "{$" and _ENVELOPE.match(line))):
            if field and line.strip():
                field.lines.append(line)
                if len(field.lines) > MAX_FIELD_LINES:
                    raise Refused(
                        f"{path.name}, line {field.line}: a field is past the limit of {MAX_FIELD_LINES} lines."
                    )
            continue
        if field:
            yield field
        field = Field(number, tag[1], [line[tag.end() :]]) if tag else None
        if ends:
            yield Field(number, END, [])
        if not tag and "{" in line:
            yield Field(number, HEADER, [line])
    if field:
        yield field


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(bounded_lines(file, path.name), 1):
            line = line.rstrip("\r\n")
            if not line.isprintable():
                line = _CONTROL.sub("", line)
            if "@@" in line or "{4::" in line:  # for a line break, or with the first field on the envelope's line
                yield from ((number, part) for part in re.split(r"@@|(?<=\{4:)(?=:)", line))
            else:
                yield number, line
