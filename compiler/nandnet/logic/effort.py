"""How hard each optimisation level works. Effort is counted in moves, so that results repeat."""

from dataclasses import dataclass, replace

from nandnet.support.jit import Backend

MAX_GATES_WITHOUT_JIT = 200
_MAX_MOVES_WITHOUT_JIT = {1: 600, 2: 4_000}
_GATES_IN_FAILED_PASSES = {2: 100_000, 3: 1_000_000}
_NUMBA, _PYTHON = Backend(use_numba=True), Backend(use_numba=False)
_TINY = 20
"""Gates. Up to here one layer less is worth most, and many short, hot trials find it best."""
_LARGE = 30_000
"""Gates. From here -O2 stops where it gains little, and layering is too dear for many trials."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    moves: int
    trial_moves: int = 0
    """The share of each candidate that is tried: 0 if there is no time to try any."""
    patience: int = 0
    """How many restructuring passes may fail before the rest goes to annealing."""
    only_if_redundant: bool = False
    """Whether the passes are left out for a netlist that its first trial hardly shrinks."""
    margin: int = 2
    """For rebalancing the source into one more starting point."""
    hopeless: float = 2
    """A starting point so many times larger than another is not worth a trial."""
    least_gain: float = 0
    """Neurons a move. A region that gains less is left alone, unless this is 0."""
    early_temperature: float = 0.3
    """Where the half of a trial starts that moves gates to earlier layers."""
    most_leaves: int = 8
    backend: Backend = _NUMBA


def effort_for(level: int, gates: int, relays: bool) -> Effort:
    """Moves in proportion to the gates, up to a few seconds' worth, and then at a lower rate."""
    if level < 3 and gates <= MAX_GATES_WITHOUT_JIT:
        moves = min(80 * gates, _MAX_MOVES_WITHOUT_JIT[level])
        effort = Effort(moves=moves, most_leaves=7, backend=_PYTHON)
        if level == 1:
            return effort
        if relays and gates <= _TINY:
            return replace(effort, trial_moves=4 * gates, patience=12, early_temperature=0.6)
        return replace(effort, trial_moves=moves // (14 if relays else 8), patience=8)
    if level == 1:
        return Effort(moves=max(min(20 * gates, 50_000), 2 * gates))
    if level == 2:
        moves = max(min(600 * gates, 500_000), min(25 * gates, 1_500_000), 4 * gates)
    else:
        moves = max(min(8_000 * gates, 2_800_000), min(150 * gates, 10_000_000), 10 * gates)
    trial = max(min(30 * gates, moves // 12), moves // 40, 2 * gates)
    effort = Effort(
        moves=moves,
        trial_moves=trial if 4 * trial <= moves else 0,
        patience=1 + _GATES_IN_FAILED_PASSES[level] // (gates + 1),
        most_leaves=8 + level,
    )
    if level == 2 and gates > _LARGE:
        effort = replace(effort, least_gain=0.0003)
        if relays:
            effort = replace(effort, only_if_redundant=True, margin=4, hopeless=1.15, most_leaves=8)
    return effort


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
    """What all attempts together may hold. A first one that is larger gets narrow cuts."""
    breadth: Breadth
    sweeps: int


_USUAL = Breadth(leaves=6, cuts=10, sums=3, shapes=12, widened=6)
MAPPING_EFFORTS = (
    MappingEffort(1_000, _USUAL, sweeps=8),
    MappingEffort(1_000, _USUAL, sweeps=24),
    MappingEffort(7_000, _USUAL, sweeps=80),
    MappingEffort(40_000, Breadth(leaves=6, cuts=20, sums=5, shapes=12, widened=10), sweeps=800),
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
