"""The few array idioms from which the vectorised searches are built."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def order_by(keys: Ints) -> Ints:
    """A stable argsort. Sorting plain numbers is several times quicker, so each key carries its position."""
    size = max(len(keys), 1)
    return np.sort(keys * size + np.arange(len(keys))) % size


def distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return ordered[starts_of_runs(ordered)]


def starts_of_runs(*keys: Ints) -> Mask:
    """Where any of the keys differs from the one before."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def expand(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position in each range, with the number of its range."""
    sizes = np.maximum(ends - starts, 0)
    which = np.repeat(np.arange(len(sizes)), sizes)
    before = np.cumsum(sizes) - sizes
    return which, np.arange(len(which)) + (starts - before)[which]


def marked(positions: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


class Grouped:
    """Rows of a table in time order, sorted by a key, so that one key's rows in a period are a range."""

    def __init__(self, keys: Ints, rows: Ints, table_size: int) -> None:
        self._stride = table_size + 1
        self._sorted = np.sort(keys * self._stride + rows)
        self.keys, self.rows = np.divmod(self._sorted, self._stride)

    def find(self, keys: Ints, rows: Ints | int) -> Ints:
        """The position of each key's first row from that row on."""
        return np.searchsorted(self._sorted, keys * self._stride + rows)

    def of(self, key: int) -> Ints:
        start, end = np.searchsorted(self._sorted, [key * self._stride, (key + 1) * self._stride])
        return self.rows[start:end]

    def between(self, keys: Ints, first_rows: Ints, end_rows: Ints) -> tuple[Ints, Ints]:
        """Each key's rows from the first to before the end, with the place of the key that asked."""
        which, positions = expand(self.find(keys, first_rows), self.find(keys, end_rows))
        return which, self.rows[positions]
