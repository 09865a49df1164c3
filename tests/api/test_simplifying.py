import json
from functools import cache
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

import nandnet
from nandnet.logic.functions.separation import least_weights
from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.simplification import minimal_cover


@cache
def every_product(count):
    """The rows and the number of literals of each."""
    found = {}
    for cube in product((0, 1, None), repeat=count):
        matches = (
            all(x in (None, row >> k & 1) for k, x in enumerate(cube)) for row in range(2**count)
        )
        found[sum(match << row for row, match in enumerate(matches))] = count - cube.count(None)
    return found


def brute_force(on, off, count):
    """The least (products, literals): try every product that covers the first row still needed."""
    allowed = {rows: size for rows, size in every_product(count).items() if not rows & off}

    @cache
    def least(needed):
        options = (
            (least(needed & ~rows)[0] + 1, least(needed & ~rows)[1] + size)
            for rows, size in allowed.items()
            if rows & needed & -needed
        )
        return min(options, default=(0, 0))

    return least(on)


def random_function(random, count):
    rows = random.choices("01x", [random.uniform(2, 5), 3, random.uniform(0, 2)], k=2**count)
    return [sum((x == value) << row for row, x in enumerate(rows)) for value in "10"]


@pytest.mark.parametrize("samples", [30, pytest.param(500, marks=pytest.mark.slow)])
def test_covers_are_as_small_as_brute_force_finds(samples):
    random = Random(0)
    cases = [(table, 255 - table, 3) for table in range(256)]
    cases += [(*random_function(random, count), count) for count in [4, 5] * samples]
    for on, off, count in cases:
        cubes = minimal_cover(PartialFunction(on, off), count).cubes
        covered = sum(
            any(all(row >> (x >> 1) & 1 != x & 1 for x in cube) for cube in cubes) << row
            for row in range(2**count)
        )
        assert (covered & on, covered & off) == (on, 0)
        assert (len(cubes), sum(map(len, cubes))) == brute_force(on, off, count)


def test_the_perceptron_has_the_least_weights_that_a_search_finds():
    random, rows = Random(1), np.arange(8)[:, None] >> np.arange(3) & 1
    neurons = np.array([*product(*[range(-2, 3)] * 3, range(-6, 8))])
    tables = (neurons[:, :3] @ rows.T + neurons[:, 3:] > 0) @ (1 << np.arange(8))
    cases = [(table, 255 - table) for table in range(256)]
    for on, off in cases + [random_function(random, 3) for _ in range(40)]:
        fitting = neurons[(tables & on == on) & (tables & off == 0)]
        found = least_weights(PartialFunction(on, off), 3)
        assert bool(found) == bool(len(fitting))
        if found:
            assert [*found[0], found[1]] in fitting.tolist()
            assert np.abs(found[0]).sum() == np.abs(fitting[:, :3]).sum(axis=1).min()


def test_the_report_of_a_function_with_dont_cares(cli):
    assert cli("simplify", "-e", "F(w,x,y,z) = Σ(1,3,7,11,15) + d(0,2,5)").out.splitlines() == [
        "F(w, x, y, z) = Σm(1, 3, 7, 11, 15) + d(0, 2, 5)",
        "  sum of products  w'x' + yz",
        "  product of sums  z(w' + y)",
        "  one perceptron   step(-w + y + 2z - 1)",
    ]


@pytest.mark.parametrize(
    ("text", "variables", "minterms"),
    [
        ("C & ~A | B & A", "A B C", [1, 3, 6, 7]),
        ("input C, B, A; C & ~A | B & A", "C B A", [3, 4, 6, 7]),
        ("x10 & ~x2", "x2 x10", [1]),
        ("module m(n[2], c) -> (y) { y = n == 2 and c }", "n[1] n[0] c", [5]),
    ],
)
def test_undeclared_letters_are_numbered_by_the_alphabet(cli, text, variables, minterms):
    (found,) = json.loads(cli("simplify", "-e", text, "--json").out)
    assert (found["variables"], found["minterms"]) == (variables.split(), minterms)


@pytest.mark.parametrize(("text", "value"), [("a & ~a", "0"), ("a | ~a", "1"), ("1", "1")])
def test_constants(text, value):
    found = nandnet.simplify(text)["out"]
    assert (found.sum_of_products, found.product_of_sums) == (value, value)
    assert str(found).endswith(f"step({value})")


def test_a_machine_gives_its_next_state_equations(examples):
    counter = nandnet.read(examples / "counter.bool", params={"N": 1})
    assert (
        nandnet.simplify(counter)["next count"].sum_of_products == "count·enable' + count'·enable"
    )


def test_past_the_exact_limit_the_forms_are_right_and_say_so():
    text = " | ".join(f"{a} & ~{b}" for a, b in combinations("abcdefghi", 2))
    found = nandnet.simplify(text)["out"]
    assert "may not be minimal" in str(found)
    assert nandnet.verify(text, "input a,b,c,d,e,f,g,h,i;" + found.sum_of_products)
    assert nandnet.verify(text, found.product_of_sums)


def test_too_many_variables_are_refused(cli, examples):
    done = cli("simplify", examples / "adder.bool", "-p", "N=9")
    assert (done.status, "18 variables" in done.err, "16" in done.err) == (2, True, True)


def test_a_search_that_is_cut_short_gives_a_right_form_and_does_not_call_it_minimal(monkeypatch):
    monkeypatch.setattr("nandnet.logic.simplification._MOST_BRANCHES", 0)
    rows = ", ".join(str(row) for row in range(64) if 2 <= row.bit_count() <= 4)
    [found] = nandnet.simplify(text := f"Y(A, B, C, D, E, F) = Σm({rows})").values()
    assert not found.is_exact
    assert "the search reached its limit" in repr(found)
    assert nandnet.verify(text, f"Y(A, B, C, D, E, F) = {found.sum_of_products}")


@pytest.mark.parametrize("table", range(1, 255, 7))
def test_the_steps_agree_with_trying_every_cover(table):
    on = {row for row in range(8) if table >> row & 1}
    cubes = {
        cube: {
            row
            for row in range(8)
            if all(x in ("-", y) for x, y in zip(cube, f"{row:03b}", strict=True))
        }
        for cube in product("01-", repeat=3)
    }
    implicants = [(3 - cube.count("-"), rows) for cube, rows in cubes.items() if rows <= on]
    primes = [x for x in implicants if not any(x[1] < rows for _, rows in implicants)]
    choices = (c for size in range(1, 5) for c in combinations(primes, size))
    costs = [
        (len(c), sum(n for n, _ in c)) for c in choices if set().union(*(x for _, x in c)) == on
    ]
    source = f"F(a, b, c) = m({', '.join(map(str, on))})"
    steps = nandnet.simplify(source, steps=True)["F"].steps
    assert sorted(steps.prime_implicants.values()) == sorted(sorted(rows) for _, rows in primes)
    assert len(steps.essential) == sum(
        any(sum(row in x for _, x in primes) == 1 for row in rows) for _, rows in primes
    )
    assert len({*steps.minimal_covers}) == costs.count(min(costs))
    for text in (steps.minimal_covers[-1], steps.nands, steps.nors):
        assert nandnet.verify(source, f"F(a, b, c) = {text}")
