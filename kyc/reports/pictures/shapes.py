"""Shapes with coordinates, which graph.html turns into SVG. A point is the complex number x + yj."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kyc.reports.pictures.picture import Arrow, Box
from kyc.text import printable

# In pixels. With no script, text can't be measured, so a letter's width is a generous average.
LETTER_WIDTH = 7.1
LINE_HEIGHT = 15
PADDING = 14 + 10j
MARGIN = 8 + 8j
MAX_LETTERS = 24  # on a line; the whole text shows on hover


class Frame(NamedTuple):
    centre: complex
    size: complex

    @property
    def corner(self) -> complex:
        return self.centre - self.size / 2

    def overlaps(self, other: "Frame") -> bool:
        apart = self.centre - other.centre
        reach = (self.size + other.size) / 2
        return abs(apart.real) < reach.real and abs(apart.imag) < reach.imag


class Caption(NamedTuple):
    frame: Frame
    lines: list[str]


@dataclass(frozen=True)
class DrawnBox:
    box: Box
    caption: Caption


@dataclass(frozen=True)
class DrawnArrow:
    arrow: Arrow
    path: str  # in SVG's notation
    caption: Caption | None  # none where it would cover other text


@dataclass(frozen=True)
class Drawing:
    frame: Frame
    boxes: list[DrawnBox]
    arrows: list[DrawnArrow]
    left_out: int


def drawing(boxes: list[DrawnBox], arrows: list[DrawnArrow], bends: Iterable[complex], left_out: int) -> Drawing:
    """`bends` are points of the arrows that must be inside the frame too."""
    frames = [drawn.caption.frame for drawn in boxes] + [drawn.caption.frame for drawn in arrows if drawn.caption]
    corners = [*bends, *(frame.corner for frame in frames), *(frame.corner + frame.size for frame in frames)]
    first = complex(min(corner.real for corner in corners), min(corner.imag for corner in corners))
    last = complex(max(corner.real for corner in corners), max(corner.imag for corner in corners))
    return Drawing(Frame((first + last) / 2, last - first + 2 * MARGIN), boxes, arrows, left_out)


def points(*spots: complex) -> str:
    return " ".join(f"{spot.real:.1f} {spot.imag:.1f}" for spot in spots)


def fitted(lines: Sequence[str]) -> list[str]:
    """A long line is wrapped once. What is still too long loses its middle, since ids tend to differ at their ends."""
    shown = []
    for line in lines:
        first, *rest = textwrap.wrap(printable(line), MAX_LETTERS, break_long_words=False) or [""]
        for part in filter(None, (first, " ".join(rest))):
            if len(part) > MAX_LETTERS:
                part = f"{part[: MAX_LETTERS - 11]}…{part[-10:]}"
            shown.append(part)
    return shown or [""]


def size_of(lines: Sequence[str]) -> complex:
    return complex(max(map(_letters, lines)) * LETTER_WIDTH, len(lines) * LINE_HEIGHT)


def _letters(line: str) -> float:
    """The line's width, in average letters."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in line)
    capitals = sum(letter.isupper() for letter in line)
    return len(line) + 0.8 * wide + 0.2 * capitals


def unplaced(box: Box) -> Caption:
    lines = fitted(box.lines)
    return Caption(Frame(0, size_of(lines) + PADDING), lines)


def label_of(arrow: Arrow) -> Caption:
    lines = fitted(arrow.lines)
    return Caption(Frame(0, size_of(lines) + 4), lines)


def moved(caption: Caption, centre: complex) -> Caption:
    return Caption(Frame(centre, caption.frame.size), caption.lines)
