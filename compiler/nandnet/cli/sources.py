"""The options that commands share: where a circuit comes from, and how to compile it."""

import inspect
import os
import re
import shlex
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import nandnet
from nandnet.api.compiling import with_expression
from nandnet.api.reading import as_written, source_of
from nandnet.cli.arguments import assignments, comma_separated
from nandnet.ir import Design, Goal, Layout, Network, NeuronKind, Options, Precision
from nandnet.support.errors import GuaranteeWarning, NandnetError

QUICKEST: dict[str, Any] = {"opt": 0, "layout": "skip"}


def _option(*flags: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """Each field is a command-line option. One that was not given is None."""

    expressions: Annotated[
        list[str] | None,
        _option("-e", "--expression", metavar="TEXT", help="A circuit, in place of a file."),
    ] = None
    top: Annotated[
        str | None, _option("--top", metavar="MODULE", help="The module to compile.")
    ] = None
    params: Annotated[
        list[str] | None, _option("-p", "--param", metavar="N=16", help="Set a parameter.")
    ] = None
    defines: Annotated[
        list[str] | None,
        _option("-D", "--define", metavar="NAME[=TEXT]", help="Define a Verilog macro."),
    ] = None
    include_dirs: Annotated[
        list[str] | None,
        _option("-I", "--include-dir", metavar="FOLDER", help="Look here for included files."),
    ] = None
    output_columns: Annotated[
        str | None,
        _option("--output-columns", metavar="X,Y", help="The outputs of a CSV truth table."),
    ] = None
    levels: Annotated[
        tuple[float, float] | None,
        _option("--levels", metavar="LOW HIGH", help="What an ONNX model's input bits stand for."),
    ] = None
    argmax: Annotated[
        bool | None, _option("--argmax", help="Turn an ONNX model's scores into a class number.")
    ] = None
    opt: Annotated[
        int | None,
        _option("-O", metavar="0|1|2|3", help="As written, quick, the default, or search hard."),
    ] = None
    layout: Annotated[
        Layout | None, _option(help="Read the layer before (the default), or any earlier one.")
    ] = None
    neurons: Annotated[
        NeuronKind | None, _option(help="NAND perceptrons (the default), any weights, or ReLUs.")
    ] = None
    goal: Annotated[
        Goal | None, _option(help="Fewest neurons (the default), fewest layers, or one hidden.")
    ] = None
    keep: Annotated[
        list[str] | None, _option(metavar="X,Y", help="Wires that get neurons of their own.")
    ] = None
    max_fan_in: Annotated[
        int | None, _option(metavar="N", help="The most inputs of a threshold neuron.")
    ] = None
    max_weight: Annotated[
        int | None, _option(metavar="N", help="The largest weight of a threshold neuron.")
    ] = None
    precision: Annotated[
        Precision | None, _option(help="Keep every weight and sum exact in this type.")
    ] = None
    sanitize: Annotated[
        bool | None, _option("--sanitize", help="Make ReLUs safe on inputs that are not bits.")
    ] = None
    sigmoid: Annotated[
        bool | None, _option("--sigmoid", help="Smooth neurons in place of steps.")
    ] = None
    gain: Annotated[
        float | None, _option(metavar="K", help="What --sigmoid multiplies the weights by.")
    ] = None
    tolerance: Annotated[
        float | None,
        _option(metavar="E", help="How far --sigmoid may leave a neuron from its bit (0.01)."),
    ] = None

    def network(self, files: Sequence[str] | None) -> nandnet.Network:
        """The one circuit that the files or `-e` give, loaded or compiled."""
        source = self.only(files)
        if is_saved(source) and self.neurons and not self._choices:
            return nandnet.compile(nandnet.load(source[0]), **self._options)
        if is_saved(source) and (self._options or self._choices):
            raise NandnetError(
                f"{source[0]} is already compiled, so compile options cannot apply to it",
                hint="leave them out, give the circuit's source, or compile afresh with --neurons",
            )
        return self.compile(source)

    def runnable(self, files: Sequence[str] | None) -> nandnet.Network:
        """Like `network`, where only results matter: with no options, the quickest compile."""
        given = self.uncompiled(files)
        return nandnet.compile(given, **(QUICKEST if isinstance(given, Design) else {}))

    def uncompiled(self, files: Sequence[str] | None) -> Design | Network:
        """Like `network`, but with no compile option given, a source stays a design."""
        source = self.only(files)
        return self.network(files) if is_saved(source) or self._options else self._given(source)

    def source_or_network(
        self, files: Sequence[str] | None, accept: Callable[[Any], object] = id
    ) -> nandnet.Network | nandnet.Netlist:
        """Like `read`. `accept` can refuse a source before any time goes on optimising it."""
        if is_saved(source := self.only(files)):
            return self.network(files)
        accept(written := as_written(self._given(source)))
        return nandnet.compile(written, **self._options) if self._options else written

    def only(self, files: Sequence[str] | None) -> str | list[Path]:
        """The text or the files of the one circuit."""
        given: list[str | list[Path]] = [*(self.expressions or [])]
        if files:
            _refuse_misplaced_words(files)
            given.append([Path(file) for file in files])
        if len(given) != 1:
            raise NandnetError(
                "give one circuit, not several" if given else "no circuit was given",
                hint='name a file, or give an expression in quotes: -e "a & b"',
            )
        return given[0]

    def compile(self, source: str | list[Path]) -> nandnet.Network:
        """Compile text or files. A saved network is loaded as it is."""
        if is_saved(source):
            return nandnet.load(source[0])
        return with_expression(nandnet.compile(self._given(source), **self._options), source)

    def read(self, source: str | list[Path]) -> nandnet.Network | nandnet.Netlist:
        """Like `compile`, but with no compile option given, a source stays a netlist."""
        if self._options or is_saved(source):
            return self.compile(source)
        return as_written(self._given(source))

    def _given(self, source: str | list[Path]) -> Design | Network:
        with warnings.catch_warnings(action="ignore", category=GuaranteeWarning):  # It is a note.
            return source_of(source, **self._choices)

    @property
    def _options(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(Options)}
        if self.keep:
            values["keep"] = comma_separated(*self.keep)
        return {name: value for name, value in values.items() if value is not None}

    @property
    def _choices(self) -> dict[str, Any]:
        params = assignments(self.params or [])
        macros = [word.partition("=") for word in self.defines or []]
        given: dict[str, Any] = {
            "top": self.top,
            "params": {name: _number_or_text(text) for name, text in params.items()},
            "defines": {name: text if equals else 1 for name, equals, text in macros},
            "include_dirs": [*map(Path, self.include_dirs or [])],
            "levels": self.levels,
            "argmax": self.argmax,
        }
        choices = {name: value for name, value in given.items() if value}
        if self.output_columns is not None:
            choices["output_columns"] = comma_separated(self.output_columns)
        return choices


def _number_or_text(text: str) -> int | str:
    try:
        return int(text, 0)
    except ValueError:
        return text


def takes_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `SourceOptions`, gathered in its first parameter."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = list(inspect.signature(SourceOptions).parameters.values())

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {each.name: arguments.pop(each.name) for each in shared}
        command(SourceOptions(**given), **arguments)

    with_options.__annotations__ = {each.name: each.annotation for each in own + shared}
    with_options.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    return with_options


def is_saved(source: str | list[Path]) -> bool:
    return not isinstance(source, str) and [path.suffix.lower() for path in source] == [".npz"]


def _refuse_misplaced_words(files: Sequence[str]) -> None:
    """Words that stand where a file should, and are more likely an expression or a value."""
    for position, word in enumerate(files):
        if os.path.lexists(word) or re.search(r"\.\w+$|[/\\]", word):
            continue
        raise NandnetError(
            f"there is no file `{word}`",
            hint="give a value as name=value, with no spaces, and an expression in quotes after -e"
            if position
            else f"to use it as an expression, write -e {shlex.quote(word)}",
        )
