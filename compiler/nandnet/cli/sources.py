"""The options that commands share: where a circuit comes from, and how to compile it."""

import inspect
import os
import re
import shlex
import warnings
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

import nandnet
from nandnet.api.constructors import with_expression
from nandnet.api.loader import load_circuit
from nandnet.cli.arguments import assignments, comma_separated
from nandnet.frontend import SAVED, ReadOptions, TextOrFiles, flag_of, format_of
from nandnet.ir import (
    Design,
    Goal,
    Interface,
    Layout,
    Netlist,
    Network,
    NeuronKind,
    Options,
    Precision,
)
from nandnet.support.errors import GuaranteeWarning, NandnetError

READ_OPTIONS = tuple(each.name for each in fields(ReadOptions))
COMPILE_OPTIONS = tuple(each.name for each in fields(Options))

_Command = Callable[..., None]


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
    codes: Annotated[
        str | None,
        _option("--codes", metavar="CODES", help="Of states: binary, gray, one-hot, or a=00,b=11."),
    ] = None
    levels: Annotated[
        tuple[float, float] | None,
        _option("--levels", metavar="LOW HIGH", help="What an ONNX model's input bits stand for."),
    ] = None
    tokens: Annotated[
        str | None, _option("--tokens", metavar="N", help="An ONNX model takes tokens below N.")
    ] = None
    one_hot: Annotated[
        str | None, _option("--one-hot", metavar="N,M", help="It takes one-hot groups this long.")
    ] = None
    argmax: Annotated[
        bool | None, _option("--argmax", help="Turn an ONNX model's scores into a class number.")
    ] = None
    threshold: Annotated[
        float | None, _option("--threshold", metavar="T", help="Turn its outputs into y > T.")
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

    def only(self, files: Sequence[str] | None) -> TextOrFiles:
        """The text or the files of the one circuit."""
        given: list[TextOrFiles] = [*(self.expressions or [])]
        if files:
            _refuse_misplaced_words(files)
            given.append([Path(file) for file in files])
        if len(given) != 1:
            raise NandnetError(
                "give one circuit, not several" if given else "no circuit was given",
                hint='name a file, or give an expression in quotes: -e "a & b"',
            )
        return given[0]

    def network(self, source: TextOrFiles) -> nandnet.Network:
        """A source is compiled. What has weights keeps them, unless an option asks otherwise."""
        return with_expression(nandnet.compile(self.load(source), **self.compiling), source)

    def circuit(
        self, source: TextOrFiles, accept: Callable[[Interface], object] = id
    ) -> Design | Netlist | Network:
        """Like `network`, but with no compile option given, a source is not compiled.

        `accept` can refuse a source before any time goes on optimising it.
        """
        accept(found := self.load(source))
        return nandnet.compile(found, **self.compiling) if self.compiling else found

    def flags(self) -> list[str]:
        """The options that were given for reading and compiling, spelled out again."""
        words = []
        for name in READ_OPTIONS + COMPILE_OPTIONS:
            match value := getattr(self, name):
                case True:
                    words.append(flag_of(name))
                case list():
                    words += [word for each in value for word in (flag_of(name), each)]
                case tuple():
                    words += [flag_of(name), *(str(level).removesuffix(".0") for level in value)]
                case _ if value is not None:
                    words += [flag_of(name), str(value)]
        return words

    def load(self, source: TextOrFiles) -> Design | Netlist | Network:
        with warnings.catch_warnings(action="ignore", category=GuaranteeWarning):  # It is a note.
            return load_circuit(source, self.reading)

    @property
    def reading(self) -> ReadOptions:
        params = assignments(self.params or [])
        macros = [word.partition("=") for word in self.defines or []]
        columns = self.output_columns
        return ReadOptions(
            top=self.top,
            params={name: _number_or_text(text) for name, text in params.items()},
            defines={name: text if equals else 1 for name, equals, text in macros},
            include_dirs=self.include_dirs or (),
            output_columns=None if columns is None else comma_separated(columns),
            codes=self.codes,
            levels=self.levels,
            tokens=self.tokens,
            one_hot=self.one_hot,
            argmax=bool(self.argmax),
            threshold=self.threshold,
        )

    @property
    def compiling(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in COMPILE_OPTIONS}
        if self.keep:
            values["keep"] = comma_separated(*self.keep)
        return {name: value for name, value in values.items() if value is not None}


def _number_or_text(text: str) -> int | str:
    try:
        return int(text, 0)
    except ValueError:
        return text


def takes_sources(*shown: str) -> Callable[[_Command], _Command]:
    """Give a command the options of `SourceOptions`, gathered in its first parameter.

    Any command can work on a source as compiled, but its help lists only the `shown` compile
    options: those that bear on what it prints.
    """
    shared = [
        _hidden(each) if name in COMPILE_OPTIONS and name not in shown else each
        for name, each in inspect.signature(SourceOptions).parameters.items()
    ]

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def with_options(**arguments: Any) -> None:
            given = {each.name: arguments.pop(each.name) for each in shared}
            command(SourceOptions(**given), **arguments)

        _, *parameters = *inspect.signature(command).parameters.values(), *shared
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return with_options

    return decorate


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, shown = get_args(parameter.annotation)
    option = copy(shown)
    option.hidden = True
    return parameter.replace(annotation=Annotated[kind, option])


def is_saved(source: TextOrFiles) -> bool:
    return format_of(source) is SAVED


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
