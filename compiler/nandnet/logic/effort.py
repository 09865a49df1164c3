"""How hard the compiler works at each optimisation level. The whole policy is these tables.

Effort is counted in moves and steps, never in seconds, so that results repeat. A move takes some
microseconds when it is compiled, and 150 in plain Python, but loading the compiled code takes half
a second, and making it once after installing takes ten. So small jobs are kept small enough for
plain Python. Both give the same result.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from nandnet.support.jit import Backend

_NUMBA, _PYTHON = Backend(use_numba=True), Backend(use_numba=False)

# Annealing a netlist


class _Regime(NamedTuple):
    """From so many gates on: these moves, and more for each further gate."""

    name: str
    gates: int
    moves: int
    per_gate: int


# fmt: off
_REGIMES = {
    #                                        gates       moves  per gate
    1: [_Regime("a few sweeps",                  0,          0,       80),
        _Regime("a blink of Python",             8,        600,        0),
        _Regime("up to the compiled rate",     200,        600,      190),
        _Regime("in proportion",               220,      4_400,       20),
        _Regime("half a second",             2_500,     50_000,        0),
        _Regime("two sweeps",               25_000,     50_000,        2)],
    2: [_Regime("classroom",                     0,          0,       80),
        _Regime("a second of Python",           50,      4_000,        0),
        _Regime("up to the compiled rate",      80,      4_000,    2_800),
        _Regime("in proportion",               100,     60_000,      500),
        _Regime("past the textbook's sizes",   300,    160_000,    1_600),
        _Regime("a few seconds",               450,    400_000,        0),
        _Regime("shared by the cores",      20_000,    400_000,       20),
        _Regime("some ten seconds",         60_000,  1_200_000,        0),
        _Regime("four sweeps",             300_000,  1_200_000,        4)],
    3: [_Regime("in proportion",                 0,          0,    8_000),
        _Regime("half a minute",               350,  2_800_000,        0),
        _Regime("shared by the cores",      18_667,  2_800_000,      150),
        _Regime("minutes",                  66_667, 10_000_000,        0),
        _Regime("ten sweeps",            1_000_000, 10_000_000,       10)],
}
# fmt: on
MOST_GATES_FOR_SUMS = 200_000
"""Looking for adder trees takes 25 to 100 microseconds a gate, whatever it finds. And the gates
around the trees have no witness, so in a larger netlist their neurons may not be proved."""
_MOST_MOVES_IN_PYTHON = 4_000
_GATES_IN_FAILED_PASSES = {2: 4_000, 3: 200_000}
"""A pass and its proof take time for each gate, so this bounds the time that passes may waste."""
_MOST_FAILED_PASSES = {2: 2, 3: 12}
_TRIAL_LENGTHS = (math.inf, 40), (60, 10), (6, 6), (2, 1)
"""A trial is so many sweeps long, or shorter where so many trials would not fit."""
_TINY = 20
"""Gates. Up to here one layer less is worth most, and many short, hot trials find it best."""
_LARGE = 30_000
"""Gates. From here -O2 stops where it gains little, and layering is too dear for many trials."""


@dataclass(frozen=True, kw_only=True)
class AnnealingEffort:
    moves: int
    trial_moves: int = 0
    """The share of each candidate that is tried: 0 if there is no time to try any."""
    patience: int = 0
    """How many restructuring passes may fail. A netlist that proves redundant gets one more."""
    repeats_trials: bool = True
    """Whether, where layers matter, trials go on without the passes."""
    margin: int = 2
    """For rebalancing the source into one more starting point."""
    hopeless: float = 2
    """A starting point so many times larger than another is not worth a trial."""
    least_gain: float = 0
    """Neurons a move. A region that gains less is left alone, unless this is 0."""
    early_temperature: float = 0.9
    """Where the half of a trial starts that moves gates to earlier layers."""
    leaves: tuple[int, int] = (6, 8)
    """The fewest and the most that a window may have."""
    sweeping_steps: int = 0
    """For each SAT sweep. A step is about a microsecond."""
    fewest_to_split: int = 8_000
    region_gates: int = 10_000
    """NANDs: from how many the cores share a netlist, and the most that one takes at a time."""
    backend: Backend = _NUMBA


def annealing_effort(level: int, gates: int, relays: bool) -> AnnealingEffort:
    regime = [each for each in _REGIMES[level] if each.gates <= gates][-1]
    moves = regime.moves + regime.per_gate * (gates - regime.gates)
    effort = AnnealingEffort(moves=moves)
    if moves <= _MOST_MOVES_IN_PYTHON:
        effort = replace(effort, leaves=(6, 7), early_temperature=0.7, backend=_PYTHON)
    if level == 1:
        return effort
    if effort.backend is _PYTHON:
        if relays and gates <= _TINY:
            return replace(effort, trial_moves=moves // 20, patience=12)
        return replace(effort, trial_moves=moves // (14 if relays else 8), patience=8)
    patience = min(_MOST_FAILED_PASSES[level], _GATES_IN_FAILED_PASSES[level] // (gates + 1))
    trial = _trial_moves(moves, gates)
    effort = replace(effort, trial_moves=trial, patience=patience, leaves=(7, 12))
    effort = replace(effort, sweeping_steps=5 * moves // 4 if trial else 0)
    if level == 2 and gates > _LARGE:
        effort = replace(
            effort, trial_moves=trial and 2 * gates, least_gain=0.0003, early_temperature=0.3
        )
        if relays:
            effort = replace(effort, repeats_trials=False, margin=4, hopeless=1.15, leaves=(6, 8))
    return effort


def _trial_moves(moves: int, gates: int) -> int:
    """The longest that `_TRIAL_LENGTHS` gives, or 0 if four of those do not fit."""
    trial = max(int(min(sweeps * gates, moves // count)) for sweeps, count in _TRIAL_LENGTHS)
    return trial if 4 * trial <= moves else 0


# Rebuilding regions from their truth tables

FEW_GATES = 200
"""So few are rebuilt only where plain Python can do it, and are also optimised as written."""
_TINY_INPUTS, _TINY_GATES = 4, 30
"""A function within either is not worth the wait for numba."""
_MOST_GATES_SEARCHED, _GATES_PER_ENTRY = 20_000, 20
"""A larger circuit is searched for regions only if its tables have enough entries to matter."""


@dataclass(frozen=True, kw_only=True)
class RewiringEffort:
    steps: float
    """A step is about one word of one gate's table, in one move."""
    moves_per_gate: int
    most_starts: int
    backend: Backend = _NUMBA


@dataclass(frozen=True, kw_only=True)
class RebuildingEffort:
    in_all: RewiringEffort
    steps_per_gate: float
    most_gates: int = 8_000
    """In all the different regions that are taken."""
    least_gates: int = 2
    """AND gates in a region, unless it has don't-cares."""
    most_leaves: float = math.inf
    most_leaves_if_well_written: float = math.inf
    """That is, if no start is smaller than the region as it stands."""

    def for_region(self, level: int, inputs: int, gates: int, share: float) -> RewiringEffort:
        if level < 3 and (inputs <= _TINY_INPUTS or gates <= _TINY_GATES):
            return _REWIRING_IN_PYTHON
        steps = min(self.in_all.steps * share, self.steps_per_gate * gates)
        return replace(self.in_all, steps=steps)


_REWIRING_IN_PYTHON = RewiringEffort(steps=3e6, moves_per_gate=100, most_starts=2, backend=_PYTHON)
_REBUILDING = {
    (2, "few gates"): RebuildingEffort(
        in_all=_REWIRING_IN_PYTHON, steps_per_gate=1e6, most_leaves=6, most_leaves_if_well_written=0
    ),
    (2, "gates"): RebuildingEffort(
        in_all=RewiringEffort(steps=4e9, moves_per_gate=1_000, most_starts=2),
        steps_per_gate=4e6,
        most_gates=2_500,
        least_gates=120,
        most_leaves_if_well_written=12,
    ),
    (2, "tables"): RebuildingEffort(
        in_all=RewiringEffort(steps=16e9, moves_per_gate=2_000, most_starts=4), steps_per_gate=40e6
    ),
    (3, "gates"): RebuildingEffort(
        in_all=RewiringEffort(steps=20e9, moves_per_gate=8_000, most_starts=4),
        steps_per_gate=40e6,
        least_gates=40,
    ),
    (3, "tables"): RebuildingEffort(
        in_all=RewiringEffort(steps=60e9, moves_per_gate=10_000, most_starts=8),
        steps_per_gate=200e6,
        most_gates=16_000,
    ),
}


def rebuilding_effort(level: int, gates: int, table_entries: int) -> RebuildingEffort | None:
    """A table says nothing about structure, so it gets the most."""
    if level < 2 or gates > _MOST_GATES_SEARCHED + _GATES_PER_ENTRY * table_entries:
        return None
    if table_entries:
        return _REBUILDING[level, "tables"]
    return _REBUILDING[level, "few gates" if level == 2 and gates <= FEW_GATES else "gates"]


# Mapping to threshold and ReLU neurons

MOST_GATES_BESIDE_CELLS = 7_000
"""A larger design that is mostly cells is not tried as gates alone, which would be futile."""
MOST_GATES_REBUILT = 30_000
"""For more, mapping a second netlist takes too long."""


@dataclass(frozen=True)
class Breadth:
    """How much is kept for each gate."""

    leaves: int
    cuts: int
    sums: int
    """Cuts that are written as sums."""
    shapes: int
    """Sums for each of those cuts."""
    widened: int


@dataclass(frozen=True)
class MappingEffort:
    nodes: int
    """A form that is larger gets narrow cuts."""
    further_nodes: int
    """What the forms after the first of a family may hold together."""
    breadth: Breadth
    sweeps: int


_USUAL = Breadth(leaves=6, cuts=10, sums=3, shapes=12, widened=6)
_BROAD = Breadth(leaves=6, cuts=20, sums=5, shapes=12, widened=10)
MAPPING_EFFORTS = (
    MappingEffort(1_000, 0, _USUAL, sweeps=8),
    MappingEffort(1_000, 0, _USUAL, sweeps=24),
    MappingEffort(7_000, 3_000, _USUAL, sweeps=80),
    MappingEffort(40_000, 30_000, _BROAD, sweeps=800),
)
_NARROW = Breadth(leaves=4, cuts=4, sums=2, shapes=2, widened=2)
_FEW_NODES = 100
"""So few settle soon, and are annealed in plain Python."""


def mapping_effort(level: int, nodes: int) -> MappingEffort:
    effort = MAPPING_EFFORTS[level]
    if nodes <= _FEW_NODES:
        return replace(effort, sweeps=effort.sweeps // 4)
    if nodes <= effort.nodes:
        return effort
    return replace(effort, breadth=_NARROW, sweeps=max(8, effort.sweeps * effort.nodes // nodes))
