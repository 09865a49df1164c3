"""A small SAT solver for kernels: conflict-driven clause learning (CDCL).

A sweep asks tens of thousands of easy questions. This solver answers one in microseconds, which is
less than it takes to hand CaDiCaL a single gate from Python. It never deletes or simplifies a
clause, so it is no match for CaDiCaL on a hard one.

Literals are those of an AIG: twice a variable, plus one for its NOT. The clauses lie end to end in
`literals`, each closed by NONE, and a clause is the place of its first literal. A clause watches
its first two literals, and the clauses that watch one literal form a linked list.
"""

from dataclasses import dataclass

from nandnet.support.jit import Ints, kernel, zeros

NONE = -1
UNSATISFIABLE, SATISFIABLE, UNDECIDED = 0, 1, 2
_RESTART_INTERVAL = 64


@dataclass(slots=True, kw_only=True)
class Cdcl:
    literals: Ints
    next_watcher: Ints  # beside each watched literal
    first_watcher: Ints  # by literal
    is_true: Ints
    phase: Ints  # by variable: the value to guess
    level: Ints  # how many decisions stood when it was assigned
    reason: Ints  # the clause that forced it, or NONE
    seen: Ints
    older: Ints  # a linked list, in which a variable that is in a conflict moves to the front
    newer: Ints
    stamp: Ints  # rises towards the front
    trail: Ints  # the true literals, in the order of their assignment
    capacity: int
    used: int = 0  # of `literals`
    assigned: int = 0  # of `trail`
    propagated: int = 0
    decisions: int = 0
    front: int = 0
    cursor: int = 0  # every newer variable is assigned
    work: int = 0  # clauses visited, over all questions


def new_cdcl(variables: int, learnt_literals: int) -> Cdcl:
    """With room for three short clauses a variable, and for one learnt clause past the limit."""
    capacity = 12 * variables + learnt_literals
    return Cdcl(
        literals=zeros(capacity + variables + 1),
        next_watcher=zeros(capacity + variables + 1),
        first_watcher=zeros(2 * variables),
        is_true=zeros(2 * variables),
        phase=zeros(variables),
        level=zeros(variables),
        reason=zeros(variables),
        seen=zeros(variables),
        older=zeros(variables),
        newer=zeros(variables),
        stamp=zeros(variables),
        trail=zeros(variables),
        capacity=capacity,
    )


@kernel
def reset(solver: Cdcl, variables: int) -> None:
    """Begin a question. Until conflicts say otherwise, the lowest variables are decided first."""
    solver.used = solver.assigned = solver.propagated = solver.decisions = 0
    solver.front = solver.cursor = 0
    for variable in range(variables):
        solver.older[variable], solver.newer[variable] = variable + 1, variable - 1
        solver.stamp[variable] = -variable
    solver.older[variables - 1] = NONE
    for literal in range(2 * variables):
        solver.first_watcher[literal], solver.is_true[literal] = NONE, 0
    solver.work += 4 * variables


@kernel
def add_clause(solver: Cdcl, a: int, b: int, c: int) -> None:
    """Two or three literals of different variables: `c` may be NONE."""
    at, literals = solver.used, solver.literals
    literals[at], literals[at + 1], literals[at + 2], literals[at + 3] = a, b, c, NONE
    solver.used += 4
    _watch(solver, at, at)
    _watch(solver, at, at + 1)


@kernel
def assign(solver: Cdcl, literal: int, reason: int) -> None:
    solver.is_true[literal] = 1
    solver.level[literal >> 1], solver.reason[literal >> 1] = solver.decisions, reason
    solver.trail[solver.assigned] = literal
    solver.assigned += 1


@kernel
def solve(solver: Cdcl, most_work: int) -> int:
    """Search until `work` passes a limit. After SATISFIABLE, `is_true` holds a solution."""
    conflicts = 0
    while True:
        conflict = _propagate(solver)
        if conflict == NONE:
            if not _decide(solver):
                return SATISFIABLE
            continue
        if not solver.decisions:
            return UNSATISFIABLE
        conflicts += 1
        if solver.work > most_work or solver.used > solver.capacity:
            return UNDECIDED
        _learn(solver, _resolve(solver, conflict))
        if conflicts % _RESTART_INTERVAL == 0:
            _backtrack(solver, 0)


@kernel
def _watch(solver: Cdcl, clause: int, at: int) -> None:
    literal = solver.literals[at]
    solver.next_watcher[at], solver.first_watcher[literal] = solver.first_watcher[literal], clause


@kernel
def _propagate(solver: Cdcl) -> int:
    """Assign what the clauses force. Returns a clause that is false, or NONE."""
    literals, links, is_true, conflict = solver.literals, solver.next_watcher, solver.is_true, NONE
    while solver.propagated < solver.assigned and conflict == NONE:
        false = solver.trail[solver.propagated] ^ 1
        solver.propagated += 1
        clause, solver.first_watcher[false] = solver.first_watcher[false], NONE
        while clause != NONE:
            second = clause + 1
            if literals[clause] == false:
                literals[clause], literals[second] = literals[second], false
                links[clause], links[second] = links[second], links[clause]
            following, at = links[second], second + 1
            if not is_true[literals[clause]]:
                while literals[at] != NONE and is_true[literals[at] ^ 1]:
                    at += 1
                if literals[at] != NONE:
                    literals[second], literals[at] = literals[at], false
                elif is_true[literals[clause] ^ 1]:
                    conflict = clause
                else:
                    assign(solver, literals[clause], clause)
            _watch(solver, clause, second)
            solver.work += 1
            clause = following
    return conflict


@kernel
def _decide(solver: Cdcl) -> bool:
    variable = solver.cursor
    while variable != NONE and solver.is_true[2 * variable] | solver.is_true[2 * variable + 1]:
        variable = solver.older[variable]
    if variable == NONE:
        return False
    solver.cursor = variable
    solver.decisions += 1
    assign(solver, 2 * variable + 1 - solver.phase[variable], NONE)
    return True


@kernel
def _resolve(solver: Cdcl, conflict: int) -> int:
    """Resolve a false clause with reasons, until only one of its literals is of the last level.

    The result is written after the last clause, with that literal first. Returns its end.
    """
    end, unresolved = solver.used + 1, 0
    at, place = conflict, solver.assigned
    while True:
        while solver.literals[at] != NONE:
            literal = solver.literals[at]
            variable, at = literal >> 1, at + 1
            if solver.level[variable] and not solver.seen[variable]:
                solver.seen[variable] = 1
                _move_to_front(solver, variable)
                if solver.level[variable] == solver.decisions:
                    unresolved += 1
                else:
                    solver.literals[end], end = literal, end + 1
        place -= 1
        while not solver.seen[solver.trail[place] >> 1]:
            place -= 1
        variable, unresolved = solver.trail[place] >> 1, unresolved - 1
        solver.seen[variable] = 0
        if not unresolved:
            solver.literals[solver.used] = solver.trail[place] ^ 1
            return end
        at = solver.reason[variable] + 1  # A reason's first literal is the one that it forced.


@kernel
def _learn(solver: Cdcl, end: int) -> None:
    """Keep the clause that `_resolve` wrote, and go back to where it forces its first literal."""
    literals, clause, level = solver.literals, solver.used, 0
    for at in range(clause + 1, end):
        variable = literals[at] >> 1
        solver.seen[variable] = 0
        if solver.level[variable] > level:
            level = solver.level[variable]
            literals[clause + 1], literals[at] = literals[at], literals[clause + 1]
    _backtrack(solver, level)
    if level:
        literals[end], solver.used = NONE, end + 1
        _watch(solver, clause, clause)
        _watch(solver, clause, clause + 1)
    assign(solver, literals[clause], clause)


@kernel
def _backtrack(solver: Cdcl, level: int) -> None:
    while solver.assigned and solver.level[solver.trail[solver.assigned - 1] >> 1] > level:
        solver.assigned -= 1
        literal = solver.trail[solver.assigned]
        solver.is_true[literal], solver.phase[literal >> 1] = 0, ~literal & 1
        if solver.stamp[literal >> 1] > solver.stamp[solver.cursor]:
            solver.cursor = literal >> 1
    solver.decisions, solver.propagated = level, min(solver.propagated, solver.assigned)


@kernel
def _move_to_front(solver: Cdcl, variable: int) -> None:
    older, newer, front = solver.older[variable], solver.newer[variable], solver.front
    if variable == front:
        return
    solver.older[newer] = older
    if older != NONE:
        solver.newer[older] = newer
    solver.older[variable], solver.newer[front] = front, variable
    solver.stamp[variable], solver.front = solver.stamp[front] + 1, variable
