"""A picture that flows one way, in layers (Sugiyama's method).

An arrow takes a slot in each layer that it crosses, and its label is one of them. So no text can cover another.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import networkx

from kyc.reports.pictures.picture import Picture
from kyc.reports.pictures.shapes import (
    Caption,
    Drawing,
    DrawnArrow,
    DrawnBox,
    drawing,
    label_of,
    moved,
    points,
    unplaced,
)

ACROSS, DOWN = 1, 1j  # the way in which the picture flows
GAP = 10  # pixels between neighbours in a layer
RUN = 22  # between layers; more where arrows must fan out
MAX_RUN = 46
SWEEPS = 4


@dataclass(eq=False)
class _Slot:
    """Measured along the flow and beside it, whichever way that is on the page."""

    layer: int
    length: float = 0
    breadth: float = 0
    along: float = 0
    beside: float = 0
    before: list["_Slot"] = field(default_factory=list)
    after: list["_Slot"] = field(default_factory=list)


def draw_layers(picture: Picture, way: complex) -> Drawing:
    sideways = DOWN if way == ACROSS else ACROSS
    ranks = _ranks(picture)
    layers: dict[int, list[_Slot]] = defaultdict(list)

    def add_slot(layer: int, caption: Caption | None = None) -> _Slot:
        size = caption.frame.size if caption else 0j
        slot = _Slot(layer, size.real, size.imag) if way == ACROSS else _Slot(layer, size.imag, size.real)
        layers[layer].append(slot)
        return slot

    def spot(along: float, beside: float) -> complex:
        return along * way + beside * sideways

    def put(caption: Caption, slot: _Slot) -> Caption:
        return moved(caption, spot(slot.along, slot.beside))

    slots = {identity: add_slot(2 * ranks[identity], unplaced(box)) for identity, box in picture.boxes.items()}
    routes = []
    for arrow in picture.arrows:
        first, last = sorted((slots[arrow.start], slots[arrow.end]), key=lambda slot: slot.layer)
        route = [first, add_slot(first.layer + 1, label_of(arrow))]
        route += [*map(add_slot, range(first.layer + 2, last.layer)), last]
        for earlier, later in pairwise(route):
            earlier.after.append(later)
            later.before.append(earlier)
        routes.append(route)
    in_order = [layers[number] for number in sorted(layers)]
    _place_beside(in_order)
    lengths = _place_along(in_order)

    boxes = [DrawnBox(box, put(unplaced(box), slots[identity])) for identity, box in picture.boxes.items()]
    arrows, bends = [], []
    for arrow, route in zip(picture.arrows, routes, strict=True):
        stops = [spot(*stop) for stop in _stops(route, lengths)]
        if route[0] is not slots[arrow.start]:  # it runs against the flow, to close a loop
            stops.reverse()
        bends += stops
        arrows.append(DrawnArrow(arrow, _path(stops, way), put(label_of(arrow), route[1])))
    return drawing(boxes, arrows, bends, picture.left_out)


def _ranks(picture: Picture) -> dict[Hashable, int]:
    """Each box comes after all that point at it, apart from the arrows that close a loop."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(sorted(picture.boxes, key=lambda identity: not picture.boxes[identity].is_start))
    graph.add_edges_from((arrow.start, arrow.end) for arrow in picture.arrows)
    order = list(networkx.dfs_postorder_nodes(graph))[::-1]
    ranks: dict[Hashable, int] = {}
    for box in order:
        earlier = [ranks[other] for other in networkx.all_neighbors(graph, box) if other in ranks]
        ranks[box] = 1 + max(earlier, default=-1)
    for box in reversed(order):  # one that nothing leads to stands just before those that it leads to
        if not graph.in_degree(box) and graph.out_degree(box):
            ranks[box] = min(ranks[other] for other in graph.successors(box)) - 1
    return ranks


def _place_beside(layers: list[list[_Slot]]) -> None:
    """Each slot moves towards its neighbours' middle, by turns from the first layer and from the last."""
    for layer in layers:
        _spread(layer)
    for sweep in range(SWEEPS + 1):
        is_forward = sweep % 2 == 0
        for layer in layers if is_forward else reversed(layers):
            for slot in layer:
                neighbours = slot.before if is_forward else slot.after
                if neighbours:
                    slot.beside = fmean(other.beside for other in neighbours)
            layer.sort(key=lambda slot: slot.beside)
            _spread(layer)


def _spread(layer: list[_Slot]) -> None:
    """As near to where they are as their sizes allow: slots that touch move as one (pooling adjacent violators)."""
    offsets = []
    edge = 0.0
    for slot in layer:
        offsets.append(edge + slot.breadth / 2)
        edge += slot.breadth + GAP
    pools: list[list[float]] = []
    for slot, offset in zip(layer, offsets, strict=True):
        pool = [slot.beside - offset]
        while pools and fmean(pools[-1]) > fmean(pool):
            pool = pools.pop() + pool
        pools.append(pool)
    shifts = [shift for pool in pools for shift in [fmean(pool)] * len(pool)]
    for slot, offset, shift in zip(layer, offsets, shifts, strict=True):
        slot.beside = offset + shift


def _place_along(layers: list[list[_Slot]]) -> dict[int, float]:
    """Returns the length of each layer."""
    lengths = {}
    edge = 0.0
    for layer in layers:
        length = lengths[layer[0].layer] = max(slot.length for slot in layer)
        swerve = max((abs(slot.beside - other.beside) for slot in layer for other in slot.before), default=0)
        edge += min(MAX_RUN, RUN + swerve / 8)
        for slot in layer:
            slot.along = edge + length / 2
        edge += length
    return lengths


def _stops(route: list[_Slot], lengths: dict[int, float]) -> list[tuple[float, float]]:
    """Where the arrow enters and leaves each layer. Within one it runs straight, in its own slot."""
    first, *between, last = route
    leaving, arriving = _port(first, between[0]), _port(last, between[-1])
    stops = [(first.along + first.length / 2, leaving), (first.along + lengths[first.layer] / 2, leaving)]
    for slot in between:
        half = lengths[slot.layer] / 2
        stops += [(slot.along - half, slot.beside), (slot.along + half, slot.beside)]
    return [*stops, (last.along - lengths[last.layer] / 2, arriving), (last.along - last.length / 2, arriving)]


def _port(box: _Slot, towards: _Slot) -> float:
    """Arrows meet a box at different points, so that their heads can be told apart."""
    reach = 0.4 * box.breadth
    return box.beside + max(-reach, min(reach, (towards.beside - box.beside) / 6))


def _path(stops: list[complex], way: complex) -> str:
    path = f"M{points(stops[0])}"
    for start, end in pairwise(stops):
        pull = way * ((end - start) / way).real / 2
        if start != end:
            path += f" C{points(start + pull, end - pull, end)}"
    return path
