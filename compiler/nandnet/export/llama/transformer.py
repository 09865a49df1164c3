"""A ReLU network of a window of tokens, as the tensors of a Llama. Nothing in it rounds.

RMSNorm    A few dimensions hold constants so large that they alone set the root mean square, to a
           power of two. The norm's weights undo it, and turn one constant into the 1 of a bias.
Attention  In the first block only. Head k's query is turned back by k rotary steps, so its score
           peaks at the token k places back, whose code it copies. Where there is no such token,
           the start token wins, by a score that is a little lower and hardly turns.
SwiGLU     For a whole number z, silu(128 z) / 128 is relu(z). A layer of the network is a block.
Residual   A value needs no relays, and neurons that are read only in sums are held as those. With
           a value's last reader, an *eraser* neuron subtracts it, which frees the dimension.
Head       A token loses 128 for each bit in which its code differs from the network's output, so
           every other token's probability is 0.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, pairwise, starmap

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack, vstack
from scipy.sparse.csgraph import connected_components

from nandnet.export.llama.text_format import CODE_BITS, Flag, TextFormat, TextToken
from nandnet.ir import NUMBER_TYPES, Matrix, Network
from nandnet.support.arrays import Indices, Reals, follow
from nandnet.support.errors import NandnetError

HEAD_SIZE, ROPE_BASE, NORM_EPSILON = 16, 4.0**8, 1e-6
"""The rotary frequencies are then 1, 1/4, … 1/4^7, which are exact in every type."""
CONTEXT = 16_384
"""Within this distance, no other token comes as near a head's peak as the start token does."""
MAX_BYTES = 4 * 10**9

_AMPLITUDES = np.array([2, 1, 1, 1, 1, 1, 1, 7.5])
"""Of each frequency. The first seven peak at 8, and are below 7.1 anywhere else. The last is the
start token's."""
_SCORE_SCALE = 64
"""Of queries and of keys. It makes the softmax exactly one-hot, and their product fits float16."""
_ROOT_MEAN_SQUARE = 2.0**24
_STEEPNESS = 128
_ALIGNMENT = 8
_GATES_IN_A_BLOCK = 12
"""The most levels of NANDs that a layer of ReLUs usually covers."""
_MOST_EXACT = NUMBER_TYPES["bfloat16"].whole


@dataclass(frozen=True, kw_only=True)
class LlamaShape:
    blocks: int
    width: int
    hidden: int
    heads: int
    tokens: int

    @property
    def size(self) -> int:
        """In bytes, at two for each weight. All heads share one key and one value."""
        block = 2 * (self.heads + 1) * HEAD_SIZE + 3 * self.hidden + 2
        return 2 * self.width * (self.blocks * block + 2 * self.tokens + 1)


@dataclass(frozen=True, eq=False)
class Llama:
    shape: LlamaShape
    tensors: dict[str, Matrix]
    """By their names in transformers. A norm's weights are one row."""
    wires: dict[str, tuple[int, int]]
    """For each kept wire, the block whose output has it, and its dimension there."""


def summary(blocks: int, width: int, size: int) -> str:
    amount = f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
    return f"{blocks:,} layers of width {width:,}, {amount}"


def check_estimate(text: TextFormat, gate_depth: int) -> None:
    """Refuse before compiling, where even a low estimate of the size is too large.

    Chains as long as the inputs may become trees, but the rest of the depth stays.
    """
    depth = max(0, gate_depth - 4 * text.circuit.source_count) // _GATES_IN_A_BLOCK
    blocks = depth + (len(text.columns) - text.prompt_length).bit_length() + 2
    width = text.window * (1 + text.digit_bits)
    least = LlamaShape(blocks=blocks, width=width, hidden=width, heads=text.window, tokens=0)
    _check_size(least, "by a low estimate, ")


def _check_size(shape: LlamaShape, preface: str = "") -> None:
    if shape.size > MAX_BYTES:
        raise NandnetError(
            f"{preface}the model would have {summary(shape.blocks, shape.width, shape.size)},"
            f" and the limit is {MAX_BYTES / 1e9:g} GB",
            hint="a transformer's weights are dense: use a smaller circuit and --radix 16,"
            " or export it as .onnx",
        )


def as_llama(network: Network, tokens: Sequence[TextToken]) -> Llama:
    """The network's inputs are the codes of a window, and its output is the next token's."""
    stream = _ResidualStream(network)
    heads = _rounded_up(len(network.inputs), _ALIGNMENT)
    widths = count(_rounded_up(stream.used, heads), heads)  # transformers wants such a multiple.
    shape = LlamaShape(
        blocks=len(stream.units),
        width=next(each for each in widths if each - len(_constants(each)) >= stream.used),
        hidden=_rounded_up(stream.most_neurons, _ALIGNMENT),
        heads=heads,
        tokens=len(tokens),
    )
    _check_size(shape)
    weights = _Weights(network, stream, shape)
    tensors = weights.ends(tokens)
    for block in range(shape.blocks):
        parts = weights.attention(is_first=not block) | weights.mlp(block)
        tensors |= {f"model.layers.{block}.{name}": each for name, each in parts.items()}
    prefix = f"{network.name}."
    wires = {name.removeprefix(prefix): stream.place(unit) for name, unit in network.names.items()}
    return Llama(shape, {f"{name}.weight": each for name, each in tensors.items()}, wires)


class _ResidualStream:
    """Its *values* are the bits of the window, and then the sums of neurons that each block adds.

    The first dimensions start with the token's own code.
    """

    def __init__(self, network: Network) -> None:
        self.units, reads = _without_relays(network)
        """Those that each block computes."""
        first, columns = network.source_count, reads.tocsc()
        layers = [_sums(network, units, columns[:, units].tocsr()) for units in self.units]
        self.sums = [sums for _, sums in layers]
        """For each block, its values × its units."""
        self.reads: Matrix = csr_array(hstack([reads[:, :first], *(each for each, _ in layers)]))
        """Neurons, and then outputs, × values."""
        counts = [first, *(each.shape[0] for each in self.sums)]
        born = np.repeat(np.arange(-1, len(layers)), counts)
        readers = np.full(reads.shape[0], len(layers))
        for block, units in enumerate(self.units):
            readers[units - first] = block
        last_reads = np.where(born >= 0, born + 1, -1)
        np.maximum.at(last_reads, self.reads.indices, readers[self.reads.tocoo().row])

        self.fetched = np.flatnonzero(last_reads[:first] >= 0)
        """The bits of the window that something reads."""
        self.used = CODE_BITS + len(self.fetched)
        self.dimensions = np.full(len(born), -1)
        """Of each value."""
        self.dimensions[self.fetched] = np.arange(CODE_BITS, self.used)
        self.written: list[Indices] = []
        self.erased: list[Indices] = []
        """The dimensions that each block gives new values, and those that it clears."""
        free: list[int] = []
        for block in range(len(layers)):
            code = np.arange(0 if block else CODE_BITS)
            self.erased.append(np.r_[code, self.dimensions[last_reads == block]])
            for dimension in self.erased[block].tolist():
                heappush(free, dimension)
            for value in np.flatnonzero(born == block).tolist():
                self.dimensions[value] = heappop(free) if free else self.used
                self.used = max(self.used, int(self.dimensions[value]) + 1)
            self.written.append(self.dimensions[born == block])

    @property
    def most_neurons(self) -> int:
        return max(len(a) + len(b) for a, b in zip(self.units, self.erased, strict=True))

    def place(self, unit: int) -> tuple[int, int]:
        """The block and the dimension of a unit that has a name."""
        block = next(k for k, units in enumerate(self.units) if unit <= units[-1])
        [value] = np.flatnonzero(self.sums[block] @ (self.units[block] == unit))
        return block, int(self.written[block][value])


def _without_relays(network: Network) -> tuple[list[Indices], Matrix]:
    """The other units of each layer, and what each of those and then each output reads."""
    parents, named = network.relay_parents(), list(network.names.values())
    parents[named] = named
    origins, first = follow(parents), network.source_count
    is_own = origins == np.arange(len(origins))
    layers = np.split(np.arange(len(origins)), network.layer_starts[:-1])[1:]
    entries, outputs = network.weights.tocoo(), network.neuron_count + np.arange(CODE_BITS)
    reads = _matrix(
        (network.neuron_count + CODE_BITS, len(origins)),
        np.r_[entries.row, outputs],
        origins[np.r_[entries.col, network.output_units]],
        np.r_[entries.data * is_own[first + entries.row], np.ones(CODE_BITS)],
    )
    reads.eliminate_zeros()
    return [own for layer in layers if len(own := layer[is_own[layer]])], reads


def _sums(network: Network, units: Indices, reads: Matrix) -> tuple[Matrix, Matrix]:
    """What is read of a layer, through as few values as are found: `reads` as a product of two.

    Units that all readers weigh in one proportion become one value. Then, where a group of values
    has fewer readers than members, each reader gets its own sum instead. A kept wire stays alone.
    """
    assert network.highest_values is not None
    highest, is_kept = network.highest_values[units], np.isin(units, [*network.names.values()])
    # A block adds the difference of two values to a dimension, and that must be exact too.
    room = min(_MOST_EXACT / 2, _MOST_EXACT - network.highest_values.max())

    columns = reads.tocsc().astype(np.int64)
    groups: dict[tuple[bytes, bytes], dict[int, int]] = defaultdict(dict)
    for unit, span in enumerate(starmap(slice, pairwise(columns.indptr))):
        if len(weights := columns.data[span]) and not is_kept[unit]:
            factor = np.gcd.reduce(abs(weights)) * np.sign(weights[0])
            groups[columns.indices[span].tobytes(), (weights // factor).tobytes()][unit] = factor
    leaders, factors = np.arange(len(units)), np.ones(len(units))
    for group in groups.values():
        members, terms = list(group), np.array(list(group.values()))
        if len(members) > 1 and abs(terms) @ highest[members] <= room:
            leaders[members], factors[members] = members[0], terms
    leaders, values = np.unique(leaders, return_inverse=True)
    sums = _matrix((len(leaders), len(units)), values, np.arange(len(units)), factors)
    shared = reads[:, leaders]
    shared.data /= factors[leaders][shared.indices]

    readers = np.flatnonzero(np.diff(reads.indptr))
    links, own_sums, nodes = shared[readers].tocoo(), reads[readers], len(readers) + len(leaders)
    graph = _matrix((nodes, nodes), links.row, len(readers) + links.col, 1)
    size, parts = connected_components(graph, directed=False)
    reaches = np.asarray(abs(own_sums) @ highest)
    of_readers, of_values = np.split(parts, [len(readers)])
    is_summed = np.bincount(of_readers, minlength=size) < np.bincount(of_values, minlength=size)
    is_summed[of_values[is_kept[leaders]]] = False
    is_summed[of_readers[reaches > room]] = False
    stay, new = np.flatnonzero(~is_summed[of_values]), np.flatnonzero(is_summed[of_readers])
    copies = _matrix((reads.shape[0], len(new)), readers[new], np.arange(len(new)), 1)
    return csr_array(hstack([shared[:, stay], copies])), csr_array(
        vstack([sums[stay], own_sums[new]])
    )


class _Weights:
    """After a norm, the last dimension holds 1."""

    def __init__(self, network: Network, stream: _ResidualStream, shape: LlamaShape) -> None:
        self._network, self._stream, self._shape = network, stream, shape
        self._constants, self._one = _constants(shape.width), shape.width - 1
        norm = np.full((1, shape.width), _ROOT_MEAN_SQUARE)
        norm[0, -len(self._constants) :] = 1 / self._constants
        self._norm = csr_array(norm)

    def ends(self, tokens: Sequence[TextToken]) -> dict[str, Matrix]:
        codes = np.array([each.code for each in tokens])[:, None] >> np.arange(CODE_BITS) & 1
        embedding, head = np.zeros((2, len(tokens), self._shape.width))
        embedding[:, :CODE_BITS] = codes
        embedding[:, -len(self._constants) :] = self._constants * _ROOT_MEAN_SQUARE
        head += (2 * codes - 1) @ self._reading(
            self._network.neuron_count + np.arange(CODE_BITS), CODE_BITS
        )
        head[:, self._one] = -codes.sum(axis=1) - [not each.is_written for each in tokens]
        return {
            "model.embed_tokens": csr_array(embedding),
            "model.norm": self._norm,
            "lm_head": csr_array(_STEEPNESS * head),
        }

    def attention(self, *, is_first: bool) -> dict[str, Matrix]:
        """A head's first half holds each frequency's cosine, and its second half the sine."""
        width, size, half = self._shape.width, self._shape.heads * HEAD_SIZE, HEAD_SIZE // 2
        angles = -np.outer(np.arange(self._shape.heads), ROPE_BASE ** -(np.arange(half) / half))
        queries = _SCORE_SCALE * np.hstack([np.cos(angles), np.sin(angles)]).ravel()
        keys = np.zeros((HEAD_SIZE, width))
        keys[:half, Flag.TEXT] = _SCORE_SCALE * _AMPLITUDES
        keys[half - 1, [self._one, Flag.TEXT]] = keys[half - 1, Flag.TEXT] * np.array([1, -1])
        slots, bits = np.divmod(fetched := self._stream.fetched, CODE_BITS)
        copies = self._stream.dimensions[fetched], slots * HEAD_SIZE + bits
        projections = {
            "q": _matrix((size, width), np.arange(size), self._one, queries),
            "k": csr_array(keys),
            "v": _matrix((HEAD_SIZE, width), np.arange(CODE_BITS), np.arange(CODE_BITS), 1),
            "o": _matrix((width, size), *copies, 1),
        }
        return {"input_layernorm": self._norm} | {
            f"self_attn.{name}_proj": each if is_first else csr_array(each.shape)
            for name, each in projections.items()
        }

    def mlp(self, block: int) -> dict[str, Matrix]:
        """A ReLU has a constant up projection, and an eraser a constant gate."""
        stream, shape = self._stream, (self._shape.hidden, self._shape.width)
        units, erased, sums = stream.units[block], stream.erased[block], stream.sums[block].tocoo()
        relus, erasers = np.split(np.arange(len(units) + len(erased)), [len(units)])
        rows = units - self._network.source_count
        gates = self._reading(rows, shape[0]) + _matrix(shape, erasers, self._one, 1)
        biases = _matrix(shape, relus, self._one, self._network.biases[rows])
        ups = _matrix(shape, relus, self._one, 1) + _matrix(shape, erasers, erased, 1)
        downs = _matrix(shape[::-1], stream.written[block][sums.row], sums.col, sums.data)
        return {
            "post_attention_layernorm": self._norm,
            "mlp.gate_proj": (gates + biases) * _STEEPNESS,
            "mlp.up_proj": ups * (1 / _STEEPNESS),
            "mlp.down_proj": downs - _matrix(shape[::-1], erased, erasers, 1),
        }

    def _reading(self, rows: Indices, height: int) -> Matrix:
        entries = self._stream.reads[rows].tocoo()
        dimensions = self._stream.dimensions[entries.col]
        return _matrix((height, self._shape.width), entries.row, dimensions, entries.data)


def _constants(width: int) -> Reals:
    """Powers of two whose squares add up to the width, as its digits in base 4 say."""
    places = range(width.bit_length())
    return np.array([2.0**place for place in places for _ in range(width >> 2 * place & 3)])


def _matrix(shape: tuple[int, int], rows: ArrayLike, columns: ArrayLike, data: ArrayLike) -> Matrix:
    rows, columns, data = np.broadcast_arrays(rows, columns, data)
    return csr_array((data.astype(np.float64), (rows, columns)), shape=shape)


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step
