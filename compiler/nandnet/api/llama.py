"""`nandnet.export_llama`: a circuit in its text format, compiled, checked and written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nandnet.api.designs import as_design
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, load_circuit
from nandnet.export import SUFFIXES
from nandnet.export.llama.next_token import next_token_design
from nandnet.export.llama.text_format import TextFormat, vocabulary
from nandnet.export.llama.transformer import as_llama, check_estimate, summary
from nandnet.frontend import ReadOptions
from nandnet.ir import Options
from nandnet.logic.cells.synthesis import synthesise
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.extras import needing
from nandnet.support.files import PathLike, transaction


@dataclass(frozen=True, kw_only=True)
class LanguageModel:
    """What `export_llama` wrote."""

    layers: int
    width: int
    size: int
    """Of its file of weights, in bytes."""
    example: str
    """A prompt, and the first line that the model makes of it."""
    check: str
    """How its network was checked against the circuit and the text format."""
    notes: tuple[str, ...]
    """What the reader assumed about the source."""

    def __str__(self) -> str:
        return summary(self.layers, self.width, self.size)


@checks_keywords(ReadOptions)
def export_llama(
    circuit: Circuit,
    path: PathLike,
    *,
    radix: int = 16,
    until: str | None = None,
    keep: Sequence[str] = (),
    opt: int = 2,
    **reading: Any,
) -> LanguageModel:
    """Write a circuit as a Llama: a folder for transformers, or a .gguf file for llama.cpp.

    `radix` is 2, 10 or 16. `until` is the output that ends a clocked circuit's text. `keep` and
    `opt` are as for `compile`, and the other options are those of `read`.
    """
    from nandnet.api import pipeline
    from nandnet.proof.reference import CompilerFault, evaluate

    with needing("gguf"):
        from nandnet.export.llama import checkpoints
        from nandnet.export.llama.samples import first_mistake, sample_runs

    if (suffix := Path(path).suffix.lower()) in SUFFIXES:
        raise NandnetError(
            f"a language model cannot be a {suffix} file", hint="name a folder, or a .gguf file"
        )
    options = Options(neurons="relu", precision="bfloat16", keep=keep, opt=opt)
    with transaction():
        checkpoints.check_destination(Path(path))
        design = as_design(load_circuit(circuit, ReadOptions(**reading)))
        text = TextFormat(design, radix, until)
        check_estimate(text, synthesise(design).depth)
        network = pipeline.build(next_token_design(design, text), options)
        model = as_llama(network, vocabulary(radix))
        with progress.task("running the model"):
            runs = sample_runs(text, lambda vectors: evaluate(design, vectors))
            if mistake := first_mistake(model, text, runs):
                raise CompilerFault(mistake)
        example, check = "".join([*runs[0][0][0], *runs[0][1][0]]), str(network.check)
        with progress.task("exporting"):
            size = checkpoints.write_checkpoint(Path(path), model, text, example, check)
    return LanguageModel(
        layers=model.shape.blocks,
        width=model.shape.width,
        size=size,
        example=example,
        check=check,
        notes=design.notes,
    )
