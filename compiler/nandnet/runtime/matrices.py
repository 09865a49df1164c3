"""A network run by the plain forward pass, a chunk of the batch at a time."""

import numpy as np

from nandnet.ir import Network, Values, forward
from nandnet.runtime.arguments import checked_rows
from nandnet.support.arrays import Words
from nandnet.support.chunks import in_chunks
from nandnet.support.packing import WORD_BITS, pack_bits, unpack_bits

_CHUNK_ACTIVATIONS = 1 << 21


class Matrices:
    def __init__(self, network: Network) -> None:
        self._network = network
        widest = int(network.layer_sizes.max(initial=network.source_count))
        held = network.unit_count if network.layout == "skip" else widest
        self._chunk_vectors = _CHUNK_ACTIVATIONS // max(held, 1)

    def evaluate_packed(self, words: Words, outputs: Words, threads: int) -> None:
        def run(part: slice) -> None:
            bits = unpack_bits(words[:, part], WORD_BITS * (part.stop - part.start))
            outputs[:, part] = pack_bits(forward.outputs(self._network, bits).astype(np.uint8))

        count, most = words.shape[1], self._chunk_vectors // WORD_BITS
        in_chunks(run, count, most, threads if count > most else 1)

    def simulate(self, rows: Values, start: Values, threads: int) -> Values:
        cycles, batch, _ = rows.shape
        outputs = np.empty((cycles, batch, self._network.output_bits), dtype=start.dtype)

        def run(part: slice) -> None:
            state = np.repeat(start, part.stop - part.start, axis=0)
            self._run(rows[:, part], state, outputs[:, part])

        in_chunks(run, batch, self._chunk_vectors, threads if batch > self._chunk_vectors else 1)
        return outputs

    def advance(self, rows: Values, state: Values) -> Values:
        outputs = np.empty((len(rows), 1, self._network.output_bits), dtype=state.dtype)
        self._run(rows[:, None], state, outputs)
        return outputs[:, 0]

    def _run(self, rows: Values, state: Values, outputs: Values) -> None:
        network = self._network
        for cycle, inputs in enumerate(rows):
            sources = checked_rows(network, inputs)
            sinks = self._sinks(np.hstack([sources, state]) if state.size else sources)
            outputs[cycle], state[:] = np.hsplit(sinks, [network.output_bits])

    def _sinks(self, sources: Values) -> Values:
        return forward.outputs(self._network, sources)
