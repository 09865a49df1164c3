import json
from pathlib import Path

import pytest

import nandnet
from nandnet.mapping import Mapped, perceptrons
from nandnet.mapping.perceptrons import PerceptronMapper


def test_compile_writes_a_network_and_a_diagram_here(cli, examples):
    done = cli("compile", examples / "full_adder.bool", "--layout", "skip")
    assert "9 = 9 gates + 0 relays" in done.out
    assert "proved equal to its source" in done.out
    assert nandnet.load("full_adder.npz")(a=1, b=1, cin=1) == {"sum": 1, "carry": 1}
    assert "<svg" in Path("full_adder.svg").read_text()


def test_compile_and_info_report_the_same_json(cli, examples):
    arguments = examples / "adder.bool", "-p", "N=3", "-O0", "--json"
    compiled = json.loads(cli("compile", *arguments, "-o", "x.npz", "--no-diagram").out)
    assert compiled.pop("network") == "x.npz"
    assert compiled == json.loads(cli("info", "x.npz", "--json").out)
    assert compiled["outputs"] == [{"name": "sum", "width": 4, "kind": "unsigned"}]
    assert compiled["gates"] == 3 * 9  # Even the constant `carry[0]` is kept, and read.
    assert [path.name for path in Path().iterdir()] == ["x.npz"]


def test_an_expression_is_echoed_with_its_brackets(cli):
    assert "(A & ~B) | (~A & B)" in cli("compile", "-e", "AB' + A'B").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no circuit was given"),
        (["missing.bool"], "no such file"),
        (["old.npz"], "already compiled"),
        (["-e", "a &"], "-->"),
        (["-e", "a", "-e", "b"], "not several"),
        (["-e", "a", "-O7"], "0, 1, 2, 3"),
        (["-e", "a", "-p", "N"], "name=value"),
        (["-e", "module m[N = 1](a) -> (y) { y = a }", "-p", "N=x"], "whole number"),
        (["-e", "a", "--gain", "3"], "need --sigmoid"),
        (["-e", "a", "--max-weight", "3"], "need --neurons threshold"),
        (["-e", "a", "-o", "old.bool"], "must end in .npz"),
    ],
)
def test_bad_usage_exits_with_2_and_touches_nothing(cli, arguments, message):
    Path("old.npz").write_text("old")
    done = cli("compile", "-o", "old.npz", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_miscompiled_network_is_never_written(cli, monkeypatch):
    wrong = perceptrons(nandnet.parse("a | b"))
    monkeypatch.setattr(PerceptronMapper, "map", lambda *_: Mapped(wrong))
    assert cli("compile", "-e", "a ^ b").status == 2
    assert list(Path().iterdir()) == []


def test_options_are_not_silently_dropped_for_a_saved_network(cli):
    cli("compile", "-e", "a & b", "--no-diagram")
    assert "already compiled" in cli("info", "circuit.npz", "--layout", "skip").err


def test_a_saved_network_is_compiled_afresh_for_other_neurons(cli):
    cli("compile", "-e", "y = a ^ b", "-O0", "--sigmoid", "--no-diagram")
    afresh = "compile", "circuit.npz", "-O0", "--neurons", "relu", "--no-diagram"
    assert cli(*afresh).status == 2  # The default name is the input's.
    assert "relu" in cli(*afresh, "-o", "relu.npz").out
    assert cli("verify", "relu.npz", "-e", "y = a ^ b").status == 0
    assert "--neurons nand" in cli("simplify", "circuit.npz").err
    assert "Σm(1, 2)" in cli("simplify", "circuit.npz", "--neurons", "nand", "-O0").out


@pytest.mark.parametrize("source", [["x.bool"], ["-e", "a"], ["x.npz"]])
def test_output_columns_are_refused_where_there_are_no_columns(cli, source):
    Path("x.bool").write_text("y = a")
    cli("compile", "x.bool", "--no-diagram")
    assert cli("info", *source, "--output-columns", "y").status == 2


@pytest.mark.parametrize("command", ["simplify", "solve", "verify", "table"])
def test_help_leaves_out_the_compile_options_that_do_not_bear_on_the_answer(cli, command):
    assert "--top" in (text := cli(command, "--help").out)
    assert "--layout" not in text
    assert "--layout" in cli("info", "--help").out


def test_a_saved_network_is_softened_like_any_other_that_has_weights(cli):
    cli("compile", "-e", "a & b", "-O0", "--no-diagram")
    report = json.loads(cli("info", "circuit.npz", "--sigmoid", "--gain", 9, "--json").out)
    assert (report["activation"], report["gain"]) == ("sigmoid", 9)
