"""How hard each optimisation level works. Effort is counted in moves, so that results repeat."""

from dataclasses import dataclass

from nandnet.support.jit import Backend

MAX_GATES_WITHOUT_JIT = 200
_MAX_MOVES_WITHOUT_JIT = {1: 600, 2: 4_000}
_GATES_IN_FAILED_PASSES = {2: 100_000, 3: 1_000_000}


@dataclass(frozen=True)
class Effort:
    moves: int
    trial_moves: int
    """The share of each candidate that is tried: 0 if there is no time to try any."""
    patience: int
    """How many restructuring passes may fail before the rest goes to annealing."""
    most_leaves: int
    backend: Backend


def effort_for(level: int, gates: int) -> Effort:
    """Moves in proportion to the gates, up to a few seconds' worth, and then at a lower rate."""
    if level < 3 and gates <= MAX_GATES_WITHOUT_JIT:
        moves = min(80 * gates, _MAX_MOVES_WITHOUT_JIT[level])
        return Effort(
            moves,
            moves // 8 if level == 2 else 0,
            patience=8,
            most_leaves=7,
            backend=Backend(use_numba=False),
        )
    if level == 1:
        moves = max(min(20 * gates, 50_000), 2 * gates)
        return Effort(moves, 0, patience=0, most_leaves=8, backend=Backend(use_numba=True))
    if level == 2:
        moves = max(min(600 * gates, 500_000), min(25 * gates, 1_500_000), 4 * gates)
    else:
        moves = max(min(8_000 * gates, 2_800_000), min(150 * gates, 10_000_000), 10 * gates)
    trial = max(min(30 * gates, moves // 12), moves // 40, 2 * gates)
    trial = trial if 4 * trial <= moves else 0
    patience = 1 + _GATES_IN_FAILED_PASSES[level] // (gates + 1)
    return Effort(moves, trial, patience, most_leaves=8 + level, backend=Backend(use_numba=True))
