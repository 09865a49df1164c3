import numpy as np
import pytest

import nandnet
from nandnet.ir import forward
from random_netlists import all_inputs, by_gates

SOURCE = "s = a ^ b ^ c; k = majority(a, b, c); n = !a; one = 1; never = a & !a"
EDGES = [-1e9, -1, 0, 0.25, 0.3, 0.375, 0.4, 0.5, 0.51, 0.625, 0.7, 0.75, 1, 2, 1e9]


def compiled(**options):
    return nandnet.compile(SOURCE, neurons="relu", opt=1, **options)


def points():
    random = np.random.default_rng(0)
    return np.vstack([random.choice(EDGES, (3000, 3)), random.normal(0.5, 0.7, (3000, 3))])


def in_float32(net, values):
    for layer in net.layers:
        sums = values.astype("f4") @ layer.weights.toarray().T.astype("f4")
        values = sums + layer.biases.astype("f4")
        values = values.clip(0) if layer.activation == "relu" else values
    return values


@pytest.mark.parametrize(
    ("layout", "run"), [("layered", in_float32), ("skip", forward.outputs)], ids=["f32", "skip"]
)
def test_each_output_lies_between_0_and_its_value_on_the_rounded_input(layout, run):
    rounded = by_gates(nandnet.parse(SOURCE), (x := points()) > 0.5)
    plain, safe = (run(compiled(layout=layout, sanitize=each), x) for each in (False, True))
    assert (plain > rounded).any()
    assert ((safe >= 0) & (safe <= rounded)).all()
    clear = (abs(x - 0.5) >= 0.25).all(axis=1)
    assert np.array_equal(safe[clear], rounded[clear])


def clauses(count, planted):
    """Random clauses of three of 6 variables, that the planted assignment satisfies if given."""
    random, found = np.random.default_rng(1), []
    while len(found) < count:
        variables, signs = random.choice(6, 3, replace=False), random.integers(2, size=3)
        if planted is None or (planted[variables] == signs).any():
            literals = (f"{'!' * (1 - s)}x{v}" for v, s in zip(variables, signs, strict=True))
            found.append(f"({' | '.join(literals)})")
    return f"input {', '.join(f'x{k}' for k in range(6))}; y = {' & '.join(found)}"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("planted", [np.array([1, 0, 0, 1, 1, 0]), None], ids=["sat", "unsat"])
def test_marabou_settles_a_sanitized_formula(tmp_path, planted):
    marabou = pytest.importorskip("maraboupy.Marabou")
    text, rows = clauses(48, planted), all_inputs(6)
    solutions = rows[by_gates(nandnet.parse(text), rows)[:, 0] == 1].tolist()
    assert solutions == ([] if planted is None else [planted.tolist()])
    # At -O0 the clauses reach Marabou: the optimiser would solve so small a formula itself.
    nandnet.compile(text, neurons="relu", sanitize=True, opt=0).export(tmp_path / "formula.onnx")
    query = marabou.read_onnx(str(tmp_path / "formula.onnx"))
    inputs = query.inputVars[0].ravel()
    for variable in inputs:
        query.setLowerBound(variable, 0)
        query.setUpperBound(variable, 1)
    query.setLowerBound(query.outputVars[0].item(), 0.01)
    options = marabou.createOptions(
        verbosity=0, timeoutInSeconds=60, splittingStrategy="earliest-relu"
    )
    answer, values, _ = query.solve(verbose=False, options=options)
    found = [[round(values[variable]) for variable in inputs]] if values else []
    assert (answer, found) == ("sat" if solutions else "unsat", solutions)
