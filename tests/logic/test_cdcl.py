from itertools import product
from random import Random

from nandnet.logic.sat import cdcl
from nandnet.support.jit import Backend

VARIABLES = 9


def solved(clauses, variables, most_work=10**9):
    solver = Backend(use_numba=False).data(cdcl.new_cdcl(variables, learnt_literals=50_000))
    cdcl.reset(solver, variables)
    for clause in clauses:
        cdcl.add_clause(solver, *[*clause, cdcl.NONE][:3])
    return cdcl.solve(solver, most_work), solver


def random_clauses(random, variables, count):
    picks = (random.sample(range(variables), random.choice([2] + [3] * 9)) for _ in range(count))
    return [[2 * variable + random.randrange(2) for variable in pick] for pick in picks]


def test_answers_agree_with_trying_every_assignment():
    random, answers = Random(1), set()
    rows = [{2 * k + bit for k, bit in enumerate(row)} for row in product((0, 1), repeat=VARIABLES)]
    for _ in range(100):
        clauses = random_clauses(random, VARIABLES, 36)
        answer, _ = solved(clauses, VARIABLES)
        possible = any(not any(map(row.isdisjoint, clauses)) for row in rows)
        assert answer == (cdcl.SATISFIABLE if possible else cdcl.UNSATISFIABLE)
        answers.add(answer)
    assert len(answers) == 2


def test_answers_that_need_restarts_agree_with_cadical():
    from pysat.solvers import Cadical195

    random, answers = Random(2), set()
    for _ in range(12):
        clauses = random_clauses(random, 110, 400)
        answer, solver = solved(clauses, 110)
        signed = [[(1 + x // 2) * (-1) ** x for x in clause] for clause in clauses]
        if Cadical195(bootstrap_with=signed).solve():
            assert answer == cdcl.SATISFIABLE
            assert all(any(solver.is_true[x] for x in clause) for clause in clauses)
        else:
            assert answer == cdcl.UNSATISFIABLE
        answers.add(answer)
    assert len(answers) == 2


def test_the_search_ends_with_its_work():
    assert solved(random_clauses(Random(3), 60, 300), 60, most_work=0)[0] == cdcl.UNDECIDED
