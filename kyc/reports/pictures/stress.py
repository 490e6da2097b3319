"""Where the boxes of a graph go: linked ones near each other, none over another, and the same every time."""

from collections.abc import Sequence

import networkx
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Numbers = NDArray[np.float64]

LINK_LENGTH = 150  # all lengths are in pixels
STRETCH = 1.9  # boxes and captions are wider than tall, so the layout is too
GAP = 26
PAGE_WIDTH = 1000
ROOMY_FAN = 7  # so many neighbours fit around a box at one link's length
ROUNDS = 150


def place(sizes: Sequence[tuple[float, float]], links: Sequence[tuple[int, int]]) -> list[complex]:
    """The centre of each box, as x + yj, given each one's width and height and the pairs that are linked."""
    threadpool_limits(1)  # on matrices this small, BLAS's threads only wait for each other
    graph = networkx.Graph()
    graph.add_nodes_from(range(len(sizes)))
    graph.add_edges_from(links)
    for one, other, link in graph.edges(data=True):
        busiest = max(graph.degree[one], graph.degree[other])
        link["weight"] = LINK_LENGTH * max(1, busiest / ROOMY_FAN) ** 0.5

    centres = np.zeros((len(sizes), 2))
    left = top = bottom = 0.0
    groups = [sorted(group) for group in networkx.connected_components(graph)]
    for group in sorted(groups, key=len, reverse=True):
        room = np.array([sizes[box] for box in group], dtype=float) + GAP
        distances = networkx.floyd_warshall_numpy(graph.subgraph(group), group)
        points = _apart(_relaxed(distances) * (STRETCH, 1), room)
        points -= (points - room / 2).min(axis=0)
        width, height = (points + room / 2).max(axis=0)
        # Groups that no link joins stand in rows, like words on a page.
        if left and left + width > PAGE_WIDTH:
            left = 0
            top = bottom + GAP
        centres[group] = points + np.array((left, top))
        left += width + GAP
        bottom = max(bottom, top + height)
    return [complex(x, y) for x, y in centres]


def _relaxed(distances: Numbers) -> Numbers:
    """Points about as far apart as they are along the links: stress majorisation, begun from classical scaling."""
    size = len(distances)
    if size == 1:
        return np.zeros((1, 2))
    centring = np.eye(size) - 1 / size
    spreads, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points: Numbers = axes[:, [-1, -2]] * np.sqrt(spreads[[-1, -2]].clip(0))
    # Boxes with the same neighbours begin on one spot, from which nothing would part them.
    points += np.random.default_rng(0).normal(size=points.shape)

    weights = 1 / (distances + np.eye(size)) ** 2
    np.fill_diagonal(weights, 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(ROUNDS):
        spots = points[:, 0] + 1j * points[:, 1]
        pulls = weights * distances / np.abs(spots[:, None] - spots).clip(1e-6)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)

    if size * LINK_LENGTH > PAGE_WIDTH / 1.5:  # a long chain reads better down the page than shrunk to fit across it
        points = points[:, ::-1]
    # The first box is where the money or the search starts, so it goes to the top left.
    return np.where(points[0] > 0, -points, points)


def _apart(points: Numbers, room: Numbers) -> Numbers:
    """The points, moved until each has its room to itself."""
    for _ in range(ROUNDS):
        clearance = _clearance(points, room)
        if clearance.min() > 0.95:
            break
        pushes = (1 / clearance.clip(0.2, 1) - 1) / 2
        points = points + pushes.sum(axis=1)[:, None] * points - pushes @ points
    # What nudging has left, enlarging settles.
    return points / min(1.0, float(_clearance(points, room).min()))


def _clearance(points: Numbers, room: Numbers) -> Numbers:
    """For each pair of boxes, how far apart they are as a share of what they need. Below 1, they overlap."""
    x, y = points.T
    widths, heights = room.T
    across = np.abs(x[:, None] - x) / (widths[:, None] + widths)
    down = np.abs(y[:, None] - y) / (heights[:, None] + heights)
    clearance: Numbers = 2 * np.maximum(across, down)
    np.fill_diagonal(clearance, np.inf)
    return clearance
