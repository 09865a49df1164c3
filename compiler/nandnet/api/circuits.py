"""`nandnet.Netlist` and `nandnet.Network`: the IR, with a method for each thing done to it.

The methods live in subclasses so that `ir` imports none of the stages.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, overload

from numpy.typing import ArrayLike

from nandnet.api.tables import TruthTable, check_has_a_table, tabulate
from nandnet.ir import (
    Design,
    Layer,
    Netlist,
    Network,
    Options,
    Place,
    Values,
    editing,
    find_neuron,
    layer_labels,
    storage,
)
from nandnet.logic.cells.dont_cares import specified, with_care
from nandnet.logic.cells.synthesis import synthesise
from nandnet.recovery import recover_logic
from nandnet.runtime import Evaluator, Stepper
from nandnet.runtime.arguments import by_name
from nandnet.support.arrays import Words
from nandnet.support.files import PathLike

if TYPE_CHECKING:
    import networkx as nx
    import torch

    from nandnet.draw import Drawing
    from nandnet.frontend.models.originals import Original

QUICKEST: Mapping[str, Any] = {"opt": 0, "layout": "skip"}
"""The options of a compile whose network is only to be run."""


class _Choices(TypedDict, total=False):
    view: str | None
    values: Mapping[str, float] | None
    cone: str | None


class _Circuit:
    @classmethod
    def of(cls, data: Netlist | Network) -> Self:
        """The public form of what a stage of the compiler returned."""
        return cls(**{each.name: getattr(data, each.name) for each in fields(data)})

    @overload
    def draw(self, path: PathLike, **choices: Unpack[_Choices]) -> list[str]: ...
    @overload
    def draw(self, path: None = None, **choices: Unpack[_Choices]) -> Drawing: ...
    def draw(
        self,
        path: PathLike | None = None,
        *,
        view: str | None = None,
        values: Mapping[str, float] | None = None,
        cone: str | None = None,
    ) -> list[str] | Drawing:
        """Write an SVG, PNG, PDF, DOT or HTML file, and return any notes on what it shows.

        With no path, return what a notebook shows: the live page, or the `view` if one is named.
        `values` for the inputs colour what fires. `cone` keeps only what one output depends on.
        """
        from nandnet.draw import draw, drawing_of

        assert isinstance(self, Netlist | Network)
        if path is None:
            return drawing_of(
                self, ".svg" if view else ".html", view=view, values=values, cone=cone
            )
        return draw(self, path, view=view, values=values, cone=cone)

    def table(self, *, wires: Sequence[str] = (), binary: bool = False) -> TruthTable:
        """The truth table or, with registers, the table of the states that can be reached.

        `wires` names inner wires to show too, and `binary` writes buses as their bits.
        """
        assert isinstance(self, PublicNetlist | PublicNetwork)
        check_has_a_table(self)
        wires = [wires] if isinstance(wires, str) else wires
        if isinstance(self, PublicNetwork):
            return tabulate(self, self._care, wires, binary)
        from nandnet.api import pipeline

        network = pipeline.build(self.design or Design.of(self), Options(**QUICKEST))
        return tabulate(network, specified(self), wires, binary)

    def _repr_svg_(self) -> str:
        from nandnet.draw import drawing_of

        assert isinstance(self, Netlist | Network)
        return drawing_of(self, ".svg").data.decode()


class PublicNetlist(_Circuit, Netlist):
    """A circuit of two-input NAND gates."""

    design: Design | None = None
    """What its source said, for `compile`. It is no field, so an edited copy has none."""

    @classmethod
    def from_design(cls, design: Design) -> Self:
        gates = with_care(synthesise(design), design)
        netlist = cls.of(replace(gates, care=gates.care and cls.of(gates.care)))
        netlist.design, netlist.written = design, design.written
        return netlist

    @property
    def graph(self) -> nx.DiGraph[int]:
        """A new networkx graph of the gates, to read or to edit for `from_graph`."""
        from nandnet.ir.graph import to_graph

        return to_graph(self)

    @classmethod
    def from_graph(cls, graph: nx.DiGraph[Any]) -> Self:
        from nandnet.ir.graph import from_graph

        return cls.from_design(from_graph(graph))


class PublicNetwork(_Circuit, Network):
    """A perceptron network. It is immutable: `with_layers` makes a copy with other weights."""

    original: Original | None = None
    """The model that it was read from. It is no field, so an edited or saved copy has none."""

    @classmethod
    def of(cls, data: Netlist | Network) -> Self:
        network = super().of(data)
        network.original = getattr(data, "original", None)
        return network

    def __call__(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, Any]:
        """Outputs by name from inputs by name: ints of any width, or arrays of them."""
        return self._evaluator.call(by_name(values, named))

    def evaluate(self, bits: ArrayLike, *, threads: int | None = None) -> Values:
        """(batch, input bits) to (batch, output bits)."""
        return self._evaluator.evaluate(bits, threads=threads)

    def evaluate_packed(
        self, words: Words, *, out: Words | None = None, threads: int | None = None
    ) -> Words:
        """uint64 (input bits, words) to (output bits, words), 64 vectors a word.

        `out` is an array to fill and return. Reusing one saves the cost of fresh memory.
        """
        return self._evaluator.evaluate_packed(words, out, threads)

    def activations(self, bits: ArrayLike) -> list[Values]:
        """Each layer's values as (batch, neurons), by the plain forward pass."""
        return self._evaluator.activations(bits)

    def simulate(self, bits: ArrayLike, *, threads: int | None = None) -> Values:
        """(cycles, batch, input bits) to (cycles, batch, output bits), from the initial state."""
        return self._evaluator.simulate(bits, threads=threads)

    def stepper(self) -> Stepper:
        """One run of a clocked network, to be driven a cycle at a time."""
        return Stepper(self._evaluator)

    def draw_timing(self, path: PathLike, values: Mapping[str, Any]) -> None:
        """Write a timing diagram. An input is one number throughout, or has one for each cycle."""
        from nandnet.api.waveforms import draw_run

        draw_run(self, values, path)

    @cached_property
    def labels(self) -> list[list[str]]:
        """`labels[k][i]` names neuron i of layer k."""
        return layer_labels(self)

    @property
    def graph(self) -> nx.DiGraph[int]:
        """A new networkx graph of the units, with their biases, layers, labels and weights."""
        from nandnet.ir.graph import network_graph

        return network_graph(self)

    def find(self, name: str, *, probe: bool = False) -> Place:
        """The layer and the index of the neuron to force in place of a wire of the source.

        A bus gives a list of them, with None for a bit that has no neuron.
        With `probe`, a neuron that only has the wire's value will do.
        """
        return find_neuron(self, name, probe=probe)

    def with_layers(self, layers: Sequence[Layer]) -> Self:
        """A copy with other weights and biases, dense or sparse, in layers of the same shapes."""
        return self.of(editing.with_layers(self, layers))

    def save(self, path: PathLike) -> None:
        storage.save(self, path)

    def export(self, path: PathLike) -> None:
        """Write ONNX, safetensors, BLIF, AIGER or Verilog, as the extension says."""
        from nandnet.export import export

        export(self, path)

    def to_torch(self) -> torch.nn.Module:
        from nandnet.export import to_torch

        return to_torch(self)

    def to_netlist(self) -> PublicNetlist:
        """The logic that the weights compute."""
        return PublicNetlist.of(replace(recover_logic(self).netlist, care=self._care))

    def to_sigmoid(self, *, gain: float | None = None, tolerance: float | None = None) -> Self:
        """The same weights times a gain that keeps every activation near its bit."""
        from nandnet.learning import to_sigmoid

        return self.of(to_sigmoid(self, gain=gain, tolerance=tolerance))

    def to_step(self) -> Self:
        from nandnet.learning import to_step

        return self.of(to_step(self))

    def __repr__(self) -> str:
        size = f"{self.neuron_count:,} neurons in {len(self.layer_sizes):,} layers"
        return f"<Network {self.name}: {size}>"

    @property
    def _care(self) -> Netlist | None:
        """A model's inputs that are no tokens are don't-cares."""
        return self.original.inputs.care(self) if self.original else None

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self)
