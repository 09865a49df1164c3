import json
import math
import pickle
import re
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import nandnet
from nandnet import NandnetError
from nandnet.learning import approximation

NIELSEN = "0.2 + 0.4*x^2 + 0.3*x*sin(15*x) + 0.05*cos(50*x)"


def nielsen(x):
    return 0.2 + 0.4 * x**2 + 0.3 * x * np.sin(15 * x) + 0.05 * np.cos(50 * x)


def values(net, x):
    """One hidden layer of sigmoids and a linear output, straight from the weights."""
    hidden, output = net.layers
    sums = np.outer(x, hidden.weights.toarray()) + hidden.biases
    return (1 + np.tanh(sums / 2)) / 2 @ output.weights.toarray()[0] + output.biases


def largest_error(result, function):
    """On an even grid, and ever closer to the ends and the middle."""
    low, high = result.range
    near = (high - low) * np.geomspace(1e-15, 0.5, 500)
    middle = (low + high) / 2
    x = np.hstack([np.linspace(low, high, 9973), low + near, high - near, middle + near])
    return np.abs(values(result.network, x) - function(x)).max()


def exported(result, points, folder):
    result.network.export(folder / "f.onnx")
    session = onnxruntime.InferenceSession(folder / "f.onnx")
    kind = np.float32 if session.get_inputs()[0].type == "tensor(float)" else np.float64
    return session.run(None, {"inputs": points.astype(kind)})[0][:, 0]


def samples(folder, text):
    (folder / "samples.csv").write_text(text, encoding="utf-8")
    return folder / "samples.csv"


@pytest.mark.parametrize(("fit", "error", "most"), [(False, 0.01, 130), (True, 0.001, 24)])
def test_nielsens_function_takes_few_neurons(fit, error, most):
    result = nandnet.approximate(NIELSEN, (0, 1), error=error, fit=fit)
    assert result.hidden <= most
    assert result.fitted == fit
    assert largest_error(result, nielsen) <= error
    assert result.error == pytest.approx(largest_error(result, nielsen), rel=0.01)


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize(
    ("formula", "span", "function"),
    [("sqrt(x)", (0, 1), np.sqrt), ("abs(x)", (-1, 1), np.abs), ("exp(x)", (0, 10), np.exp)],
)
def test_a_steep_end_a_corner_and_fast_growth_meet_the_error(formula, span, function, fit):
    assert largest_error(nandnet.approximate(formula, span, error=0.01, fit=fit), function) <= 0.01


@pytest.mark.parametrize(
    ("formula", "span", "function"),
    [
        ("3", (0, 1), lambda x: 3),
        ("tanh(1e6x)", (-1, 1), lambda x: np.tanh(1e6 * x)),
        ("cbrt(x)", (-1, 1), np.cbrt),
        ("log(x)", (1e-9, 1), np.log),
        ("sin(1e40x)", (0, 1e-39), lambda x: np.sin(1e40 * x)),
        ("sin(x)", (1e9, 1e9 + 6), np.sin),
        ("floor(x)", (0, 0.99), np.floor),
    ],
)
def test_an_awkward_but_continuous_function_is_followed(formula, span, function):
    assert largest_error(nandnet.approximate(formula, span, error=0.01), function) <= 0.01


@pytest.mark.parametrize(("neurons", "fit"), [("relu", False), ("relu", True), ("step", False)])
def test_other_neurons_meet_the_error_in_an_export_too(neurons, fit, tmp_path):
    result = nandnet.approximate("sqrt(x)", (0, 4), error=0.02, neurons=neurons, fit=fit)
    x = np.linspace(0, 2, 5001)[:, None] ** 2
    assert result.network.activation == neurons
    assert np.abs(exported(result, x, tmp_path) - np.sqrt(x[:, 0])).max() <= 0.02


def test_relus_join_points_of_the_function_by_straight_lines():
    """Four equal chords of x² are at most (1/8)² from it."""
    result = nandnet.approximate("x^2", (0, 1), hidden=4, neurons="relu")
    assert result.error == pytest.approx(1 / 64, rel=0.05)
    assert result(np.array([0, 1])) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("neurons", "options", "layers"),
    [
        ("sigmoid", {"error": 0.02, "fit": True}, 2),
        ("relu", {"hidden": 24, "fit": True}, 2),
        ("sigmoid", {"hidden": 300}, 3),
        ("relu", {"hidden": 200}, 3),
    ],
)
def test_a_surface_is_followed_in_an_export_too(neurons, options, layers, tmp_path):
    result = nandnet.approximate("sin(3x) cos(2y)", [(0, 1), (0, 1)], neurons=neurons, **options)
    points = np.random.default_rng(7).random((5000, 2))
    wanted = np.sin(3 * points[:, 0]) * np.cos(2 * points[:, 1])
    assert np.abs(exported(result, points, tmp_path) - wanted).max() <= 0.02
    assert len(result.network.layers) == layers
    assert result.hidden <= options.get("hidden", 40)


def test_step_towers_are_flat_and_as_high_as_the_function_in_their_middles():
    result = nandnet.approximate(lambda x, y: x * y, [(0, 2), (10, 30)], hidden=12, neurons="step")
    assert result(np.array([0.6, 1.4, 1.6]), np.array([16, 24, 26])) == pytest.approx([20, 20, 60])


def test_samples_of_a_surface_are_joined_by_triangles(cli):
    rows = "".join(f"{x + 2 * y},{x},{y}\n" for x in range(3) for y in range(3))
    file = samples(Path(), f"z,x,y\n{rows}")
    assert cli("approximate", file, "--error", 0.01, "--neurons", "relu").status == 0
    assert nandnet.load("samples.npz")(x=0.5, y=1.25)["z"] == pytest.approx(3, abs=0.01)


def test_edges_gather_where_the_function_moves():
    hidden = nandnet.approximate("tanh(100x)", (-1, 1), hidden=20).network.layers[0]
    assert (np.abs(hidden.biases / hidden.weights.data) < 0.1).sum() > 10


@pytest.mark.parametrize(
    ("function", "span", "message"),
    [
        ("1/x", (-1, 1), "is infinite at x = 0"),
        ("log(x)", (0, 1), "is infinite at x = 0"),
        ("sqrt(x)", (-1, 1), "is not a number (NaN) at x = -1"),
        ("sin(x)/x", (-1, 2), "is not a number (NaN) at x = 0"),
        ("tan(x)", (0, 3), "has a pole at x = 1.570796327"),
        ("tan(x)", (0, math.pi / 2), "has a pole at x = 1.570796327"),
        ("log(|x^2 - 2|)", (0, 3), "has a pole at x = 1.414213562"),
        ("floor(x)", (0.5, 1.5), "jumps by 1 at x = 1"),
        ("floor(x)", (0, 1), "jumps by 1 at x = 1"),
        ("x + 0.001floor(3x)", (0, 0.5), "jumps by 0.001 at x = 0.3333333333"),
        (lambda x: 2 if x > 0.3 else 0, (0, 1), "jumps by 2 at x = 0.3"),
        (math.sqrt, (-1, 1), "is not a number (NaN) at x = -1"),
    ],
)
def test_a_break_is_named_with_its_place(function, span, message):
    with pytest.raises(NandnetError, match="must be continuous") as refusal:
        nandnet.approximate(function, span, error=0.01)
    assert refusal.value.message.endswith(message)


def test_an_error_out_of_reach_is_refused_and_nothing_is_written(cli, monkeypatch):
    monkeypatch.setattr(approximation, "MAX_HIDDEN", 50)
    done = cli("approximate", "sin(x)", "--range", 0, 6, "--error", 1e-9)
    assert done.status == 2
    assert "not reached within the limit of 50 hidden neurons" in done.err
    assert not Path("f.npz").exists()


@pytest.mark.parametrize(
    ("callable", "function"),
    [(math.sin, np.sin), (np.sin, np.sin), (lambda x: x if x > 0 else 0, lambda x: x.clip(0))],
)
def test_a_callable_need_not_take_arrays(callable, function):
    assert largest_error(nandnet.approximate(callable, (-2, 2), error=0.01), function) <= 0.01


def test_a_callable_that_returns_nothing_is_refused():
    with pytest.raises(NandnetError, match="gave None at x = 0"):
        nandnet.approximate(lambda x: None, (0, 1), hidden=3)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n2,4\n0,0\n0.5,1\n0.5,1\n",
        "Readings\n\ntime;level\n0;0\n0,5;1\n2;4\n",
        "y,note,x\n0,a,0\n1,b,0.5\n4,c,2\n",
    ],
)
def test_samples_are_read_in_any_order_and_joined_by_lines(text, tmp_path):
    result = nandnet.approximate(samples(tmp_path, text), error=0.01)
    assert result.range == (0, 2)
    assert largest_error(result, lambda x: 2 * x) <= 0.01


def test_samples_at_one_x_are_averaged_unless_the_error_is_finer(tmp_path):
    file = samples(tmp_path, "x,y\n0,0\n1,0.98\n2,2\n1,1.02\n")
    result = nandnet.approximate(file, hidden=30)
    assert largest_error(result, lambda x: x) < 0.001
    assert "were averaged; they differ by up to 0.04 at x = 1" in result.network.notes[-1]
    with pytest.raises(NandnetError, match=re.escape("the samples jump by 0.04 at x = 1")):
        nandnet.approximate(file, error=0.01)


def test_noisy_samples_can_be_smoothed_or_followed(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 300)
    y = np.sin(x) + random.normal(0, 0.05, 300)
    file = samples(tmp_path, "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True)))
    assert largest_error(nandnet.approximate(file, hidden=3, fit=True), np.sin) < 0.05
    assert np.abs(values(nandnet.approximate(file, error=0.05).network, x) - y).max() <= 0.05


def test_the_command_saves_a_network_that_runs_and_exports(cli):
    done = cli("approximate", NIELSEN, "--range", 0, 1, "--error", 0.01)
    assert "measured on 100,000 unseen points, not proved" in done.out
    y = float(cli("run", "f.npz", "x=0.3").out.removeprefix("y="))
    assert y == pytest.approx(nielsen(0.3), abs=0.01)
    cli("export", "f.npz", "-o", "f.onnx")
    (exported,) = onnxruntime.InferenceSession("f.onnx").run(None, {"inputs": np.float32([[0.3]])})
    assert exported.item() == pytest.approx(y, abs=1e-5)


def test_a_formula_and_a_range_may_start_with_a_minus(cli):
    done = cli("approximate", "-x^2", "--range", "-pi", -1, "--hidden", 9, "-o", "-.npz", "--json")
    report = json.loads(done.out)
    assert (report["function"], report["range"], report["hidden"]) == ("-x^2", [-math.pi, -1], 9)
    assert nandnet.load("-.npz")(x=-2)["y"] == pytest.approx(-4, abs=0.1)


@pytest.mark.parametrize(("fit", "parts"), [([], "bumps"), (["--fit"], "each neuron's part")])
def test_the_plot_shows_the_parts_and_has_the_same_bytes_each_time(fit, parts, cli):
    for name in ("a.svg", "b.svg"):
        cli("approximate", "x^2", "--range", 0, 1, "--hidden", 3, *fit, "--plot", name)
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    texts = re.findall(r"<!-- (.*) -->", Path("a.svg").read_text(encoding="utf-8"))
    assert {"target", parts, "sum: the network", "error"} <= set(texts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x --error 0.1", "the range of x is missing"),
        ("x --range 1 0 --error 0.1", "give its lower end first"),
        ("x --range 1 1+1e-12 --error 0.1", "too narrow"),
        ("x --range 0 1e200 --error 0.1", "must lie within"),
        ("x --range 0 1", "give either the error"),
        ("x --range 0 1 --error 0.1 --hidden 3", "give either the error"),
        ("x --range 0 1 --error 0", "above 0"),
        ("x --range 0 1 --hidden 101 --fit", "--fit 1 to 100"),
        ("xy --range 0 1 --error 0.1", "needs a range for each"),
        ("xy --range 0 1 --range 1 0 --error 0.1", "the range of y is from 1 to 0"),
        ("xy --range 0 1 --range 0 1 --range 0 1 --error 0.1", "one for x and one for y"),
        ("xy --range 0 1 --range 0 1 --hidden 4", "towers take at least 5"),
        ("x+floor(y) --range 0 1 --range 0.5 1.5 --error 0.1", "x = 0, jumps by 1 at y = 1"),
        ("1/(x+y) --range 0 1 --range 0 1 --error 0.1", "is infinite at x = 0, y = 0"),
        ("x --range 0 1 --hidden 3 --neurons step --fit", "no slope"),
        ("missing.dat --error 0.1", "cannot read missing.dat"),
        ("samples.csv --range 0 5 --error 0.1", "only cover x from 0 to 1"),
    ],
)
def test_a_bad_request_is_refused(arguments, message, cli):
    samples(Path(), "x,y\n0,0\n1,1\n")
    done = cli("approximate", *arguments.split())
    assert done.status == 2
    assert message in done.err


def test_an_approximation_of_samples_pickles(tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n0,0\n1,2\n")
    found = nandnet.approximate(tmp_path / "line.csv", hidden=4)
    assert pickle.loads(pickle.dumps(found))(0.5) == found(0.5)
