"""A truth table as ReLU neurons.

In one layer, a decision tree divides the rows into cubes, of which exactly one is true. Each cube
is a neuron, and then any function of the address is a sum of them: it costs nothing more.

In two layers, the address is split. The low part gets that one layer, which gives the table's value
under every value of the high part. The second layer has a neuron for each of those, which is 0
unless the high part is its own. AES's S-box takes 255 neurons in one layer, and 97 in two.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from nandnet.ir import FALSE, Builder, Cell, Port
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.graphs.cuts import output_functions
from nandnet.logic.truth_tables import every_row, rows_of
from nandnet.mapping.relu.ramps import Fold, Ramps
from nandnet.support.arrays import Mask

_Cube = tuple[tuple[int, bool], ...]
"""Places in the address, each with its value."""
_Word = tuple[bool, ...]
_Leaves = tuple[_Word, tuple[tuple[_Cube, _Word], ...]]
"""The commonest word, and the cubes that give another."""


def words_of(cell: Cell, inputs: int) -> Mask:
    """(rows, outputs): what the cell's gates give, where input k is bit k of the row's number."""
    builder = Builder("table")
    outputs = cell.to_gates(builder, builder.input(Port("address", inputs)), shallow=False)
    builder.output(Port("word", len(outputs)), outputs)
    functions, rows = output_functions(builder.finish(), inputs), every_row(inputs)
    columns = []
    for leaves, table in map(functions.__getitem__, range(len(outputs))):
        own_rows = rows[:, np.array(leaves, dtype=int) - 1] @ (1 << np.arange(len(leaves)))
        columns.append(rows_of(table, len(leaves))[own_rows])
    return np.column_stack(columns)


def in_one_layer(
    ramps: Ramps, words: Mask, address: Sequence[Literal], fold: Fold
) -> list[Literal]:
    usual, others = _leaves(words)
    cubes = [(ramps.all([address[k] ^ (not value) for k, value in c]), word) for c, word in others]
    return [
        ramps.linear([(-1 if bit else 1, x) for x, word in cubes if word[k] != bit], bit, fold)
        for k, bit in enumerate(usual)
    ]


def in_fewest_neurons(ramps: Ramps, words: Mask, address: Sequence[Literal]) -> list[Literal]:
    """In two layers, unless one takes fewer neurons. The first inputs are the high part."""
    high = min(range(len(address) // 2 + 1), key=lambda bits: _neurons(words, bits))
    if not high:
        return in_one_layer(ramps, words, address, Fold.IF_LATE)
    by_low = _by_low_part(words, high)
    parts = in_one_layer(ramps, by_low, address[high:], Fold.ALWAYS)
    parts = [part if by_low[:, k].any() else FALSE for k, part in enumerate(parts)]
    selects = (np.array(address[:high]) ^ 1 ^ every_row(high)).tolist()
    outputs = []
    for output in range(words.shape[1]):
        choices = zip(parts[output :: words.shape[1]], selects, strict=True)
        chosen = [(1, ramps.all([part, *select])) for part, select in choices]
        outputs.append(ramps.linear(chosen, 0, Fold.IF_LATE))
    return outputs


def cube_count(words: Mask) -> int:
    return len(_leaves(words)[1])


def _neurons(words: Mask, high: int) -> int:
    """With the relays of the high part."""
    by_low = _by_low_part(words, high)
    return cube_count(by_low) + (high + int(by_low.any(axis=0).sum()) if high else 0)


def _by_low_part(words: Mask, high: int) -> Mask:
    """A row for each value of the low part, with the words for all high parts side by side."""
    return words.reshape(len(words) >> high, -1)


def _leaves(words: Mask) -> _Leaves:
    return _leaves_of_bytes(words.tobytes(), len(words))


@lru_cache(maxsize=64)
def _leaves_of_bytes(entries: bytes, rows: int) -> _Leaves:
    inputs = rows.bit_length() - 1
    words = np.frombuffer(entries, dtype=np.bool_).reshape((2,) * inputs + (-1,))
    leaves = list(_decision_tree(words, tuple(reversed(range(inputs))), ()))
    [(usual, _)] = Counter(word for _, word in leaves).most_common(1)
    return usual, tuple(leaf for leaf in leaves if leaf[1] != usual)


def _decision_tree(
    words: Mask, places: tuple[int, ...], cube: _Cube
) -> Iterator[tuple[_Cube, _Word]]:
    """`words` has an axis for each place, and the outputs last. The most telling is asked first."""
    changes = [np.count_nonzero(np.diff(words, axis=axis)) for axis in range(len(places))]
    if not any(changes):
        yield cube, tuple(words[(0,) * len(places)].tolist())
        return
    axis = changes.index(max(changes))
    rest = places[:axis] + places[axis + 1 :]
    for value in (False, True):
        half = np.moveaxis(words, axis, 0)[int(value)]
        yield from _decision_tree(half, rest, (*cube, (places[axis], value)))
