"""A table given as a list of entries with wildcards, of which the last to cover a cell counts."""

import math
from array import array

import numpy as np

ANY = -1


class Entries:
    def __init__(self, *shape: int) -> None:
        self.shape = shape
        self.cells = 0  # that the entries other than zeros cover, counting overlaps
        self._indices, self._values, self._lines = array("i"), array("d"), array("i")
        self.add((ANY,) * len(shape), 0, 0)

    def add(self, index: tuple[int, ...], value: float, line: int) -> None:
        self._indices.extend(index)
        self._values.append(value)
        self._lines.append(line)
        if value:
            self.cells += math.prod(size for at, size in zip(index, self.shape, strict=True) if at == ANY)

    def at(self, cells: np.ndarray) -> np.ndarray:
        """The values of (n, dimensions) cells."""
        latest = np.zeros(len(cells), np.int64)
        for given, numbers, indices in self._by_wildcards():
            keys, last = np.unique(self._keys(indices[::-1] * given), return_index=True)
            wanted = self._keys(cells * given)
            nearest = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            latest = np.maximum(latest, np.where(keys[nearest] == wanted, numbers[::-1][last[nearest]], 0))
        return np.asarray(self._values)[latest]

    def nonzero(self) -> tuple[np.ndarray, np.ndarray]:
        """The cells that are not zero, in order, and their values."""
        keys = []
        for given, numbers, indices in self._by_wildcards():
            if len(corners := (indices * given)[np.asarray(self._values)[numbers] != 0]):
                spread = np.indices(np.where(given, 1, self.shape).tolist()).reshape(len(given), -1).T
                keys.append((self._keys(corners)[:, None] + self._keys(spread)).ravel())
        cells = np.transpose(np.unravel_index(np.unique(np.concatenate([*keys, [0]])), self.shape))
        values = self.at(cells)
        return cells[values != 0], values[values != 0]

    def last_line(self, row: tuple[int, ...]) -> int:
        """Where the cells that begin with these indices were last set, or 0."""
        indices = np.reshape(self._indices, (-1, len(self.shape)))[:, : len(row)]
        return int(np.asarray(self._lines)[((indices == row) | (indices == ANY)).all(1)].max())

    def _by_wildcards(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        indices = np.reshape(self._indices, (-1, len(self.shape)))
        kinds = (indices != ANY) @ (1 << np.arange(len(self.shape)))
        groups = [(kinds == kind).nonzero()[0] for kind in np.unique(kinds)]
        return [(indices[numbers[0]] != ANY, numbers, indices[numbers]) for numbers in groups]

    def _keys(self, cells: np.ndarray) -> np.ndarray:
        return np.ravel_multi_index(tuple(cells.T), self.shape)
