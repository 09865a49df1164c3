"""Classes of nodes that no simulated vector has told apart, up to complement.

Each node points to its representative, the first node of its class. A word of 64 vectors is
simulated at a time, and only the nodes that then disagree with it are sorted into new classes.
"""

from collections.abc import Sequence

import numpy as np

from nandnet.logic.budget import Budget
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.simulation import first_hit, random_vectors
from nandnet.support.arrays import Bits, Words
from nandnet.support.jit import Backend, Ints

_WORTH_COMPILING = 1_000
"""Nodes. Below this, Python has finished before numba is imported."""
_MOST_RANDOM_WORDS = 512
_QUIET_WORDS = 16
"""Random simulation ends when this many words in a row split no class."""
_FLIP_TOSSES = 5
"""A vector near a counterexample has one bit in 2^5 flipped."""


class Reached(Exception):
    """A simulated vector made a goal true, which ends the search."""

    def __init__(self, vector: Bits) -> None:
        self.vector = vector


class Candidates:
    def __init__(
        self, aig: Aig, goals: Sequence[Literal], counterexamples: list[Words], budget: Budget
    ) -> None:
        """`counterexamples` are the patterns that refuted earlier guesses. `learn` adds to them."""
        self._aig, self._counterexamples, self._budget = aig, counterexamples, budget
        self._goals = np.array(goals, dtype=np.int64)
        self.backend = Backend(use_numba=len(aig) >= _WORTH_COMPILING)
        self._fanins = self.backend.data(np.array([aig.fanin0, aig.fanin1], dtype=np.int32))
        self._random = np.random.default_rng(len(counterexamples))
        self.representatives = np.zeros(len(aig), dtype=np.int64)
        # Values are compared relative to those for the vector of zeros, so complements meet.
        self._at_zero = self._simulate(np.zeros((len(aig.inputs), 1), dtype=np.uint64))
        self.phases = self._at_zero.view(np.int64) & 1
        """Two nodes of a class look equal if their phases are, and opposite if not."""
        for word in counterexamples:
            self._refine(word)
        quiet = 0
        for _ in range(_MOST_RANDOM_WORDS):
            quiet = 0 if self._refine(self.random_word()) else quiet + 1
            if quiet == _QUIET_WORDS:
                break
        self.sample = self._simulate(self.random_word()).view(np.int64)
        """Each node's values in a word of random vectors."""

    def random_word(self) -> Words:
        return random_vectors(self._random, len(self._aig.inputs), 1)

    def learn(self, word: Words) -> None:
        """Split the classes by a word of counterexamples, and by vectors that are near them."""
        tosses = self._random.integers(0, 2**64, (_FLIP_TOSSES, *word.shape), dtype=np.uint64)
        for each in (word, word ^ np.bitwise_and.reduce(tosses)):
            if self._refine(each):
                self._counterexamples.append(each)

    def _refine(self, word: Words) -> bool:
        """Split the classes by a word of vectors, and say whether any split."""
        values, classes = self._simulate(word) ^ self._at_zero, self.representatives
        moved = np.flatnonzero(values != values[classes])
        moved = moved[np.lexsort((values[moved], classes[moved]))]
        starts = np.ones(len(moved), dtype=np.bool_)
        starts[1:] = (np.diff(values[moved]) != 0) | (np.diff(classes[moved]) != 0)
        classes[moved] = moved[starts][np.cumsum(starts) - 1]
        return len(moved) > 0

    def _simulate(self, word: Words) -> Words:
        aig = self._aig
        values = np.zeros(len(aig), dtype=np.int64)
        values[1 : aig.first_gate] = word[:, 0].view(np.int64)
        self._budget.spend(100 + len(aig) // (100 if self.backend.use_numba else 4))
        (fanin0, fanin1), filled = self._fanins, self.backend.data(values)
        self.backend.run(_propagate, fanin0, fanin1, aig.first_gate, filled)
        values = np.asarray(filled)
        hits = values[self._goals >> 1] ^ -(self._goals & 1)
        if (vector := first_hit(hits.view(np.uint64)[:, None], word)) is not None:
            raise Reached(vector)
        return values.view(np.uint64)


def _propagate(fanin0: Ints, fanin1: Ints, first_gate: int, values: Ints) -> None:
    """Fill in the gates' values. They are signed, so -1 is all ones."""
    for node in range(first_gate, len(values)):
        a, b = fanin0[node], fanin1[node]
        values[node] = (values[a >> 1] ^ -(a & 1)) & (values[b >> 1] ^ -(b & 1))
