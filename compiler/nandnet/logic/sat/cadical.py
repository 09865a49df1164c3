"""Questions to CaDiCaL about a graph. Gates become clauses only when a question needs them."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any

from nandnet.ir import FALSE
from nandnet.logic.budget import Budget
from nandnet.logic.graphs.aig import Aig, Literal

_SLICE = 2_000
"""Conflicts between looks at the clock. CaDiCaL keeps what it has learnt from slice to slice."""


class Answer(Enum):
    EQUAL = auto()
    DIFFERENT = auto()
    UNDECIDED = auto()


class Solver:
    def __init__(self, aig: Aig, budget: Budget) -> None:
        from pysat.solvers import Cadical195

        self._aig, self._budget = aig, budget
        self._cadical = Cadical195()
        # Guessing a whole assignment before every call is wasted on many small questions.
        self._cadical.configure({"lucky": 0})
        self._variables: dict[int, int] = {}
        self._inputs: dict[int, int] = {}
        self._loaded: set[int] = set()
        self.questions = 0
        self._cadical.add_clause([-self._literal(FALSE)])

    def load(self, gates: Iterable[int]) -> None:
        """Add these gates. What they read is free to take any value until it is loaded too."""
        aig, add, before = self._aig, self._cadical.add_clause, len(self._loaded)
        for gate in self._budget.each(gates):
            self._loaded.add(gate)
            a, b = self._literal(aig.fanin0[gate]), self._literal(aig.fanin1[gate])
            both = self._literal(2 * gate)
            add((-both, a))
            add((-both, b))
            add((both, -a, -b))
        self._budget.spend(5 * (len(self._loaded) - before))

    def load_cones(self, *roots: Literal) -> None:
        self.load(self._aig.cone(roots, self._loaded))

    def assume_equal(self, a: Literal, b: Literal) -> None:
        """In every later question."""
        self.load_cones(a, b)
        x, y = self._literal(a), self._literal(b)
        self._cadical.append_formula([[x, -y], [-x, y]])

    def compare(self, a: Literal, b: Literal, conflicts: int) -> Answer:
        self.questions += 1
        x, y = self._literal(a), self._literal(b)
        for case in ([x, -y], [-x, y]):
            satisfiable = self._solve(case, conflicts)
            if satisfiable is not False:
                return Answer.DIFFERENT if satisfiable else Answer.UNDECIDED
            self._cadical.add_clause([-literal for literal in case])
        return Answer.EQUAL

    def counterexample(self) -> dict[int, bool]:
        """After the answer DIFFERENT, the value of each input node that the solver knows."""
        model = self._cadical.get_model()
        return {node: model[variable - 1] > 0 for node, variable in self._inputs.items()}

    def _literal(self, literal: Literal) -> int:
        node = literal >> 1
        variable = self._variables.get(node)
        if variable is None:
            variable = self._variables[node] = len(self._variables) + 1
            if 0 < node < self._aig.first_gate:
                self._inputs[node] = variable
        return -variable if literal & 1 else variable

    def _solve(self, assumptions: list[int], conflicts: int) -> bool | None:
        for done in range(0, conflicts, _SLICE):
            before = self._cadical.accum_stats()["propagations"]
            satisfiable = _solve_limited(self._cadical, assumptions, min(_SLICE, conflicts - done))
            self._budget.spend(20 + (self._cadical.accum_stats()["propagations"] - before) // 4)
            if satisfiable is not None:
                return satisfiable
        return None


def _solve_limited(cadical: Any, assumptions: list[int], conflicts: int) -> bool | None:
    """As PySAT's `solve_limited`, which answers Ctrl-C by jumping out and corrupting the solver.

    Only its private module can turn that handler off. Python then raises KeyboardInterrupt after.
    """
    import pysolvers

    cadical.conf_budget(conflicts)
    status = pysolvers.cadical195_solve_lim(cadical.cadical, assumptions, 0)
    satisfiable = cadical.status = bool(status > 0) if status else None
    return satisfiable
