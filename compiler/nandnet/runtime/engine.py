"""A netlist on packed words, by whichever way ends sooner.

Python starts at once, and machine code is hundreds of times faster once it is made. So an engine
interprets until the time spent on that, with the job in hand, would have paid for compiling. A
small job never waits for the compiler, and many small jobs are not slow for ever.
"""

import threading
from collections.abc import Callable
from typing import Protocol

import numpy as np

from nandnet.ir import Netlist
from nandnet.runtime.interpreter import Interpreter
from nandnet.support.arrays import Indices, Words
from nandnet.support.chunks import in_chunks

_SECONDS_TO_LOAD_LLVM, _SECONDS_TO_COMPILE_A_GATE = 0.08, 8e-6
_SECONDS_TO_CALL_A_KERNEL = 20e-6
# Work is counted in gates times words: a thread does some 10 billion a second.
_LEAST_WORK, _MOST_WORK = 1 << 24, 1 << 30
_CHUNK_WORDS, _CHUNK_MULTIPLE = 1 << 22, 32


class Runner(Protocol):
    def run(self, inputs: Words, state: Words, outputs: Words) -> None:
        """Fill `outputs` from `inputs`, both (cycles, bits, words), and advance `state` in place.

        The netlist's sources are the inputs and then the state, and its sinks the outputs and
        then the next state. A combinational run is one cycle with no state.
        """

    def workspace(self) -> tuple[Words, Words, Callable[[], None]]:
        """A row for each source, a row for each sink, and a cheap call that fills in the sinks.

        The call is valid for as long as the rows and the runner are kept.
        """


class Engine:
    def __init__(self, netlist: Netlist, sinks: Indices) -> None:
        self._netlist, self._sinks = netlist, sinks
        self._size = netlist.wire_count + len(sinks)
        self._interpreter = Interpreter(netlist, sinks)
        self._kernel: Runner | None = None
        self._seconds_left = _SECONDS_TO_LOAD_LLVM + _SECONDS_TO_COMPILE_A_GATE * self._size
        self._choosing = threading.Lock()

    def plan(self, cycles: int, words: int, threads: int) -> tuple[Runner, int]:
        """What should run a job of this size, and how many of the threads it can keep busy."""
        seconds = self._interpreter.seconds(cycles, words)
        if seconds < _SECONDS_TO_CALL_A_KERNEL:
            return self._interpreter, 1
        with self._choosing:
            if self._kernel is None:
                self._seconds_left -= seconds
                if self._seconds_left > 0:
                    return self._interpreter, 1
                from nandnet.runtime.native import Kernel

                self._kernel = Kernel(self._netlist, self._sinks)
        return self._kernel, min(threads, 1 + cycles * words * self._size // _LEAST_WORK)

    def evaluate(self, words: Words, threads: int, out: Words | None = None) -> Words:
        """The sinks from the sources, as (bits, words)."""
        count = words.shape[1]
        runner, threads = self.plan(1, count, threads)
        outputs = np.empty((len(self._sinks), count), dtype=np.uint64) if out is None else out

        def run(part: slice) -> None:
            runner.run(words[None, :, part], outputs[:0, part], outputs[None, :, part])

        most = min(_MOST_WORK // self._size, _CHUNK_WORDS // max(len(words), 1))
        in_chunks(run, count, most, threads, _CHUNK_MULTIPLE)
        return outputs
