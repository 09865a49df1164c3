"""The layout that suits C: (tiles, bits, 4 words), starting on a cache line."""

import numpy as np

_WORDS, _CACHE_LINE = 4, 64


def empty(bits: int, words: int) -> np.ndarray:
    memory = np.empty(8 * bits * words + _CACHE_LINE, dtype=np.uint8)
    aligned = memory[-memory.ctypes.data % _CACHE_LINE :][: 8 * bits * words]
    return aligned.view(np.uint64).reshape(-1, bits, _WORDS)


def of_rows(rows: np.ndarray) -> np.ndarray:
    tiles = empty(*rows.shape)
    tiles[:] = rows.reshape(len(rows), -1, _WORDS).swapaxes(0, 1)
    return tiles


def to_rows(tiles: np.ndarray) -> np.ndarray:
    return tiles.swapaxes(0, 1).reshape(tiles.shape[1], -1)
