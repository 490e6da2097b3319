"""A picture with no direction, such as a neighbourhood: linked boxes stand near each other."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from kyc.reports.pictures.picture import Arrow, Picture
from kyc.reports.pictures.shapes import (
    Caption,
    Drawing,
    DrawnArrow,
    DrawnBox,
    Frame,
    drawing,
    label_of,
    moved,
    points,
    unplaced,
)
from kyc.reports.pictures.stress import place

BEND = 52  # pixels between the middles of arrows that join the same two boxes
STEPS = 100  # along a curve, in looking for where it leaves a box


class Curve(NamedTuple):
    """A quadratic Bézier curve."""

    start: complex
    control: complex
    end: complex

    @property
    def path(self) -> str:
        return f"M{points(self.start)} Q{points(self.control, self.end)}"

    def at(self, share: float) -> complex:
        return self._blend(share, share)

    def between(self, first: float, last: float) -> "Curve":
        return Curve(self.at(first), self._blend(first, last), self.at(last))

    def _blend(self, one: float, other: float) -> complex:
        near = self.start + (self.control - self.start) * one
        far = self.control + (self.end - self.control) * one
        return near + (far - near) * other


def draw_web(picture: Picture) -> Drawing:
    boxes = _boxes(picture)
    frames = {drawn.box.identity: drawn.caption.frame for drawn in boxes}
    taken = list(frames.values())
    curves = _curves(picture.arrows, frames)
    arrows = []
    for arrow, curve in zip(picture.arrows, curves, strict=True):
        caption = _caption_along(curve, label_of(arrow), taken)
        if caption:
            taken.append(caption.frame)
        arrows.append(DrawnArrow(arrow, curve.path, caption))
    return drawing(boxes, arrows, (curve.at(0.5) for curve in curves), picture.left_out)


def _boxes(picture: Picture) -> list[DrawnBox]:
    numbers = {identity: number for number, identity in enumerate(picture.boxes)}
    captions = [unplaced(box) for box in picture.boxes.values()]
    links = [(numbers[arrow.start], numbers[arrow.end]) for arrow in picture.arrows]
    centres = place([(caption.frame.size.real, caption.frame.size.imag) for caption in captions], links)
    placed = zip(picture.boxes.values(), captions, centres, strict=True)
    return [DrawnBox(box, moved(caption, centre)) for box, caption, centre in placed]


def _curves(arrows: Sequence[Arrow], frames: dict[Hashable, Frame]) -> list[Curve]:
    """Straight lines, except that arrows between the same two boxes bend away from each other."""
    sharing: dict[frozenset[Hashable], list[int]] = defaultdict(list)
    for number, arrow in enumerate(arrows):
        sharing[frozenset((arrow.start, arrow.end))].append(number)
    curves = []
    for number, arrow in enumerate(arrows):
        fellows = sharing[frozenset((arrow.start, arrow.end))]
        rank = fellows.index(number)
        if arrow.start == arrow.end:
            curves.append(_loop(frames[arrow.start], rank))
            continue
        bend = (rank - (len(fellows) - 1) / 2) * BEND
        if arrow.start != arrows[fellows[0]].start:
            bend = -bend  # its left is the first one's right
        curves.append(joining(frames[arrow.start], frames[arrow.end], bend))
    return curves


def _loop(frame: Frame, rank: int) -> Curve:
    top = frame.centre - 1j * frame.size.imag / 2
    return Curve(top - 24, top - 2j * BEND * (rank + 1), top + 24)


def joining(start: Frame, end: Frame, bend: float) -> Curve:
    """From the rim of one box to the rim of the other."""
    way = end.centre - start.centre
    sideways = 1j * way / abs(way)
    whole = Curve(start.centre, start.centre + way / 2 + 2 * bend * sideways, end.centre)
    outside = []
    for step in range(STEPS):
        spot = Frame(whole.at(step / STEPS), 4 + 4j)
        if not (spot.overlaps(start) or spot.overlaps(end)):
            outside.append(step / STEPS)
    return whole.between(outside[0], outside[-1]) if outside else whole


def _caption_along(curve: Curve, label: Caption, taken: Sequence[Frame]) -> Caption | None:
    """At the free spot nearest to the middle."""
    for share in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2):
        caption = moved(label, curve.at(share))
        if not any(caption.frame.overlaps(other) for other in taken):
            return caption
    return None
