"""The check that every compile makes of its own weights. It is quick, and no proof unless small."""

import numpy as np

from nandnet import runtime
from nandnet.ir import Netlist, summarise
from nandnet.logic.dont_cares import masked
from nandnet.logic.simulation import every_vector, random_vectors
from nandnet.support.errors import NandnetError, counted
from nandnet.support.packing import word_count

_RANDOM_WORDS = 64
_MOST_ENUMERATED_BITS = 20
_MOST_GATE_WORDS = 1 << 24


def spot_check(source: Netlist, emitted: Netlist) -> str:
    """Run both on the same vectors, and say which. State bits count as inputs and outputs."""
    source, emitted = masked(source, source.care), masked(emitted, source.care)
    bits = source.source_count
    all_words, wires = word_count(2**bits), source.wire_count + emitted.wire_count
    affordable = bits <= _MOST_ENUMERATED_BITS and all_words * wires <= _MOST_GATE_WORDS
    if affordable or all_words <= _RANDOM_WORDS:
        [words] = every_vector(bits, all_words)
        kind = "input and state vector" if source.registers else "input vector"
        how = f"on all {counted(2**bits, kind)}" if bits else "on its one output vector"
    else:
        words = random_vectors(np.random.default_rng(0), bits, _RANDOM_WORDS)
        how = f"on {64 * _RANDOM_WORDS:,} random vectors"
    wrong = (runtime.run_netlist(source, words) != runtime.run_netlist(emitted, words)).any(axis=1)
    if wrong.any():
        names = [f"`{name}`" for name, bad in zip(source.sink_names, wrong, strict=True) if bad]
        raise NandnetError(
            f"the compiled network differs from its source at {summarise(names)},"
            " so nothing was written",
            hint="this is a fault in nandnet, not in the circuit: please report it, and try -O0",
        )
    return how
