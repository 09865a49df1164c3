"""Circuits as language models, for docs/measurements.md. Each is run by a stock tool, sampling.

python -m benchmarks.llama                 all of them
python -m benchmarks.llama cpu aes         some of them

They need transformers, and `cpu` needs llama.cpp on the PATH. `torchwright` is left out unless it
is named: it pins other libraries, so give it an environment of its own.
"""

import json
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from random import Random

import torch
from benchmarks.measuring import EXAMPLES, cpu_seconds, print_header, print_row
from transformers import AutoModelForCausalLM, AutoTokenizer

import nandnet

_BATCH = 1024
_SHORT_CONTEXT = "-c 256 --context-shift -fa off -ctk f32 -ctv f32"
"""The model reads only two lines, and attention over the whole text would take most of the time."""
_OPERANDS = [divmod(each, 1000) for each in [0, 999_999, *Random(0).sample(range(10**6), 198)]]


def main() -> None:
    print_header("Model", "Layers", "Width", "MB", "Export, s", "Proved", "Right", "Run, s")
    cases = {"bytes": _bytes, "decimal": _decimal, "cpu": _cpu, "aes": _aes}
    for name in sys.argv[1:] or cases:
        with tempfile.TemporaryDirectory() as folder:
            print_row(name, *(cases | {"torchwright": _torchwright})[name](Path(folder, name)))


def _bytes(path: Path) -> list[object]:
    sums = {f"{a:02x},{b:02x}=": f"{a + b:03x}" for a, b in product(range(256), repeat=2)}
    return [*_export("adder.bool", path), *_run(path, sums)]


def _decimal(path: Path) -> list[object]:
    """Ten bits hold every number of three digits."""
    sums = {f"{a:04},{b:04}=": f"{a + b:04}" for a, b in _OPERANDS}
    return [*_export("adder.bool", path, radix=10, params={"N": 10}), *_run(path, sums)]


def _aes(path: Path) -> list[object]:
    """FIPS 197, appendix C.1, whose key is the example's."""
    vector = {"00112233445566778899aabbccddeeff=": "69c4e0d86a7b0430d8cdb78070b4c55a"}
    return [*_export("aes.bool", path), *_run(path, vector)]


def _cpu(path: Path) -> list[object]:
    """A line has the outputs of a row of `nandnet run`, and the registers of the row after."""
    source, path = EXAMPLES / "cpu.bool", path.with_suffix(".gguf")
    sizes, start = _export("cpu.bool", path, until="halted"), cpu_seconds()
    text = _output("llama-completion", "-m", path, "--threads", 1, *_SHORT_CONTEXT.split())
    seconds = cpu_seconds() - start
    found = [[int(x, 16) for x in line.split(",")] for line in text.split(" [end")[0].splitlines()]

    circuit, run = nandnet.read(source), [sys.executable, "-m", "nandnet", "run", source, "--json"]
    outputs = json.loads(_output(*run, "--until", "halted"))
    registers = ",".join(each.name for each in circuit.registers)
    _, *states = json.loads(_output(*run, "--cycles", len(outputs) + 1, "--show", registers))
    due = [
        [*(row[x.name] for x in circuit.outputs), *(state[x.name] for x in circuit.registers)]
        for row, state in zip(outputs, states, strict=True)
    ]
    if found != due or "[end of text]" not in text:
        raise SystemExit(f"llama.cpp does not run the program as nandnet does:\n{text}")
    return [*sizes, f"{len(due)} cycles", f"{seconds:.0f}"]


def _torchwright(path: Path) -> list[object]:
    """From its own operations on digits, which drop the last carry. It supports only float32."""
    from torchwright import compile_hf_bundle
    from torchwright.ops import inout_nodes as nodes
    from torchwright.ops.swiglu import embedding_arithmetic, logic_ops, sequence_ops

    start = cpu_seconds()
    tokens = nodes.create_embedding([*"0123456789,= ", "<bos>", "<eos>"])
    rope, vector = nodes.create_rope_config(d_head=16, max_positions=512), tokens.get_embedding
    numbers = sequence_ops.NumericSequence(rope, tokens, 3)
    ends = [logic_ops.equals_vector(tokens, vector(mark)) for mark in ",="]
    digits = embedding_arithmetic.sum_digit_seqs(tokens, *map(numbers.get_digits_at_event, ends))
    answer = [*digits, nodes.create_literal_value(vector("<eos>"))]
    output = sequence_ops.output_sequence(rope, ends[1], answer, vector(" "))
    compile_hf_bundle(output, tokens, path, d=256, d_head=16)
    seconds, config = cpu_seconds() - start, json.loads((path / "config.json").read_text())
    size = sum(file.stat().st_size for file in path.glob("*.safetensors"))
    sums = {f"{a:03},{b:03}=": f"{(a + b) % 1000:03}" for a, b in _OPERANDS}
    sizes = config["num_hidden_layers"], config["hidden_size"], f"{size / 1e6:,.1f}"
    return [*sizes, f"{seconds:.0f}", "no", *_run(path, sums, ["float32"], sample=False)]


def _export(example: str, path: Path, **options: object) -> list[object]:
    start = cpu_seconds()
    model = nandnet.export_llama(EXAMPLES / example, path, **options)
    seconds, proved = cpu_seconds() - start, "yes" if model.check.startswith("proved") else "no"
    return [model.layers, model.width, f"{model.size / 1e6:,.1f}", f"{seconds:.0f}", proved]


def _run(path: Path, answers: dict, dtypes=("bfloat16", "float32"), sample=True) -> list[object]:
    tokenizer, prompts, start = AutoTokenizer.from_pretrained(path), list(answers), cpu_seconds()
    for dtype in dtypes:
        model = AutoModelForCausalLM.from_pretrained(path, dtype=getattr(torch, dtype))
        for first in range(0, len(prompts), _BATCH):
            batch = prompts[first : first + _BATCH]
            given = tokenizer(batch, return_tensors="pt")
            tokens = model.generate(**given, do_sample=sample, max_new_tokens=40)
            written = tokens[:, given.input_ids.shape[1] :]
            found = tokenizer.batch_decode(written, skip_special_tokens=True)
            if wrong := [(x, y) for x, y in zip(batch, found, strict=True) if answers[x] != y]:
                raise SystemExit(f"wrong answers in {dtype}: {wrong[:5]}")
    return [f"{len(answers):,} of {len(answers):,}", f"{cpu_seconds() - start:.0f}"]


def _output(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return done.stdout.decode()


if __name__ == "__main__":
    main()
