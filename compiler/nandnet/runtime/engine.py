import numpy as np

from nandnet.arrays import Indices, Words
from nandnet.netlist import Netlist
from nandnet.runtime.interpreter import Interpreter


class Engine:
    def __init__(self, netlist: Netlist, sinks: Indices) -> None:
        self._interpreter = Interpreter(netlist, sinks)

    def runner(self, cycles: int, words: int) -> Interpreter:
        return self._interpreter


def run_netlist(netlist: Netlist, words: Words, wires: Indices | None = None) -> Words:
    """The rows of `wires`, by default the outputs and next state, from the inputs and state."""
    sinks = netlist.output_wires if wires is None else np.asarray(wires, dtype=np.int64)
    count = words.shape[1]
    outputs = np.empty((len(sinks), count), dtype=np.uint64)
    runner = Engine(netlist, sinks).runner(1, count)
    runner.run(words[None], np.empty((0, count), dtype=np.uint64), outputs[None])
    return outputs
