"""A ring, drawn clockwise from the top. It grows down the page, so its letters never have to shrink."""

import math
from collections.abc import Hashable

from kyc.reports.pictures.picture import Arrow, Picture
from kyc.reports.pictures.shapes import Caption, Drawing, DrawnArrow, DrawnBox, drawing, label_of, moved, unplaced
from kyc.reports.pictures.web import joining

SHAFT = 44  # pixels of an arrow that its label leaves showing
GAP = 14
BULGE = 26  # how much further out the middle of each side stands


def round_the_ring(picture: Picture) -> list[Arrow] | None:
    """The arrows in order from the first, if they make one circle through every box."""
    leaving = {arrow.start: arrow for arrow in picture.arrows}
    if not 3 <= len(picture.arrows) == len(leaving) == len(picture.boxes):
        return None
    ring = [picture.arrows[0]]
    while len(ring) < len(leaving):
        ring.append(leaving[ring[-1].end])
    is_whole = ring[-1].end == ring[0].start and len({arrow.start for arrow in ring}) == len(ring)
    return ring if is_whole else None


def draw_ring(picture: Picture, ring: list[Arrow]) -> Drawing:
    captions = [unplaced(picture.boxes[arrow.start]) for arrow in ring]
    labels = [label_of(arrow) for arrow in ring]
    boxes: dict[Hashable, DrawnBox] = {}
    for arrow, caption, centre in zip(ring, captions, _centres(captions, labels), strict=True):
        boxes[arrow.start] = DrawnBox(picture.boxes[arrow.start], moved(caption, centre))
    arrows = []
    for arrow, label in zip(ring, labels, strict=True):
        curve = joining(boxes[arrow.start].caption.frame, boxes[arrow.end].caption.frame, -8)
        arrows.append(DrawnArrow(arrow, curve.path, moved(label, curve.at(0.47))))
    return drawing(list(boxes.values()), arrows, (), picture.left_out)


def _centres(boxes: list[Caption], labels: list[Caption]) -> list[complex]:
    box, label = _largest(boxes), _largest(labels)
    row = box.imag + label.imag + SHAFT
    reach = max(box.real / 2, label.real) + GAP
    if len(boxes) % 2:  # the two lowest stand side by side, with a label between them
        reach = (box.real + label.real + SHAFT) / 2 + GAP / 2
    centres = []
    for number in range(len(boxes)):
        depth = min(number, len(boxes) - number)
        across = reach + BULGE * math.sin(2 * math.pi * depth / len(boxes)) ** 2
        if depth == 0 or 2 * depth == len(boxes):
            across = 0
        centres.append(complex(across if depth == number else -across, depth * row))
    return centres


def _largest(captions: list[Caption]) -> complex:
    sizes = [caption.frame.size for caption in captions]
    return complex(max(size.real for size in sizes), max(size.imag for size in sizes))
