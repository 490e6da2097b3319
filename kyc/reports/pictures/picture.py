"""What a picture shows, before anything has a place."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["subject", "flagged", "party", "other"]
MAX_ARROWS = 400


@dataclass(frozen=True)
class Box:
    identity: Hashable
    lines: tuple[str, ...]
    tone: Tone
    is_start: bool = False


@dataclass(frozen=True)
class Arrow:
    start: Hashable
    end: Hashable
    lines: tuple[str, ...]
    hover: str = ""


@dataclass
class Picture:
    boxes: dict[Hashable, Box] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)
    way: Literal["flows", "down", "none"] = "flows"  # "flows" is across or down, whichever fits a page better
    left_out: int = 0  # arrows
