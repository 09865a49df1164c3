"""A Llama's files: a folder for transformers or a GGUF file for llama.cpp, and the ground truth."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors.numpy
from ml_dtypes import bfloat16
from numpy.typing import NDArray

from nandnet.export.llama.text_format import END, SPECIALS, START, UNKNOWN, TextFormat, vocabulary
from nandnet.export.llama.transformer import CONTEXT, HEAD_SIZE, NORM_EPSILON, ROPE_BASE, Llama
from nandnet.ir import Matrix
from nandnet.support.errors import NandnetError
from nandnet.support.files import record_output, replacing, writing

_WIRES, _FORMAT = "wires.json", "nandnet wires"
_SETTINGS = "config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"
_FILES = "model.safetensors", "README.md", *_SETTINGS
_START_ID, _END_ID = SPECIALS.index(START), SPECIALS.index(END)
_MOST_FLOAT32_BYTES = 10**9
"""A GGUF file is float32 up to this size: llama.cpp's portable builds are slow in bfloat16."""


def check_destination(path: Path) -> None:
    """A file whose name the user did not give is replaced only if it is as an export left it."""
    if _is_gguf(path) or not path.exists():
        record_output(path)
    elif not path.is_dir():
        raise NandnetError(f"cannot write the folder {path}: a file has that name")
    wires = _wires_file(path)
    with writing(path):
        record = wires.read_bytes() if wires.is_file() else b""
        for file in filter(Path.exists, [wires, *(path / name for name in _FILES)]):
            record_output(file)
            if (_FORMAT if file == wires else _digest(file.read_bytes())).encode() not in record:
                raise NandnetError(
                    f"there is already a {file}, and nandnet did not write it as it is",
                    hint="move that file, or choose another name",
                )


def write_checkpoint(path: Path, model: Llama, text: TextFormat, example: str, check: str) -> int:
    """Returns the bytes of the weights' file. `example` is the first line of a text."""
    card = _model_card(path, model, text, example, check)
    files: dict[Path, bytes] = {}
    if _is_gguf(path):
        with replacing(path) as scratch:
            _write_gguf(scratch, model, text, card)
            size = scratch.stat().st_size
    else:
        with writing(path):
            path.mkdir(exist_ok=True)
        tensors = {name: _dense(each) for name, each in model.tensors.items()}
        size = len(weights := safetensors.numpy.save(tensors, {"format": "pt"}))
        contents = weights, card.encode(), *map(_json, _settings(model, text))
        files = {path / name: data for name, data in zip(_FILES, contents, strict=True)}
    truth = {
        "format": _FORMAT,
        "circuit": text.circuit.name,
        "positions": [*range(text.prompt_length, len(text.columns))],  # The start token is at 0.
        "period": len(text.columns) if text.circuit.registers else None,
        "wires": {name: {"layer": k, "dimension": d} for name, (k, d) in model.wires.items()},
        "files": {file.name: _digest(data) for file, data in files.items()},
    }
    for file, data in (files | {_wires_file(path): _json(truth)}).items():
        with replacing(file) as scratch:
            scratch.write_bytes(data)
    return size


def _is_gguf(path: Path) -> bool:
    return path.suffix.lower() == ".gguf"


def _wires_file(path: Path) -> Path:
    return path.with_suffix(f".{_WIRES}") if _is_gguf(path) else path / _WIRES


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def _dense(matrix: Matrix) -> NDArray[Any]:
    dense, entries = np.zeros(matrix.shape, dtype=bfloat16), matrix.tocoo()
    dense[entries.row, entries.col] = entries.data.astype(np.float32)
    return dense[0] if len(dense) == 1 else dense


def _settings(model: Llama, text: TextFormat) -> list[object]:
    shape = model.shape
    ids = {"bos_token_id": _START_ID, "eos_token_id": _END_ID, "pad_token_id": _END_ID}
    config = ids | {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "num_hidden_layers": shape.blocks,
        "hidden_size": shape.width,
        "intermediate_size": shape.hidden,
        "num_attention_heads": shape.heads,
        "num_key_value_heads": 1,
        "head_dim": HEAD_SIZE,
        "vocab_size": shape.tokens,
        "hidden_act": "silu",
        "max_position_embeddings": CONTEXT,
        "rms_norm_eps": NORM_EPSILON,
        "rope_theta": ROPE_BASE,
        "tie_word_embeddings": False,
        "torch_dtype": "bfloat16",
    }
    unstripped = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    start = {"SpecialToken": {"id": START, "type_id": 0}}
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            {"id": k, "content": each, "special": True} | unstripped
            for k, each in enumerate(SPECIALS)
        ],
        "model": {
            "type": "BPE",
            "vocab": {token.text: k for k, token in enumerate(vocabulary(text.radix))},
            "merges": [],
            "unk_token": UNKNOWN,
            "byte_fallback": True,
        },
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [start, first],
            "pair": [start, first, second],
            "special_tokens": {START: {"id": START, "ids": [_START_ID], "tokens": [START]}},
        },
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
    }
    tokenizer_config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "unk_token": UNKNOWN,
        "bos_token": START,
        "eos_token": END,
        "pad_token": END,
        "padding_side": "left",
        "model_max_length": CONTEXT,
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
    }
    most_tokens = CONTEXT - text.window if text.runs_on else len(text.columns) + 1
    return [config, ids | {"max_new_tokens": most_tokens}, tokenizer, tokenizer_config]


def _write_gguf(path: Path, model: Llama, text: TextFormat, card: str) -> None:
    shape, writer = model.shape, gguf.GGUFWriter(path, "llama")
    writer.add_name(text.circuit.name)
    writer.add_description(card)
    is_small = 2 * shape.size <= _MOST_FLOAT32_BYTES
    writer.add_file_type(gguf.LlamaFileType.ALL_F32 if is_small else gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_block_count(shape.blocks)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.hidden)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(1)
    writer.add_key_length(HEAD_SIZE)
    writer.add_value_length(HEAD_SIZE)
    writer.add_rope_dimension_count(HEAD_SIZE)
    writer.add_rope_freq_base(ROPE_BASE)
    writer.add_context_length(CONTEXT)
    writer.add_layer_norm_rms_eps(NORM_EPSILON)

    tokens, kind = [token.text for token in vocabulary(text.radix)], gguf.TokenType
    kinds = [kind.UNKNOWN, kind.CONTROL, kind.CONTROL, *[kind.BYTE] * 256]
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds + [kind.NORMAL] * (len(tokens) - len(kinds)))
    writer.add_bos_token_id(_START_ID)
    writer.add_eos_token_id(_END_ID)
    writer.add_add_bos_token(True)
    writer.add_add_space_prefix(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape.blocks)
    for name, matrix in model.tensors.items():
        new_name, tensor = names.get_name(name, [".weight"]), _dense(matrix)
        assert new_name
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # It interleaves a head's halves.
            halves = np.arange(len(tensor)).reshape(-1, 2, HEAD_SIZE // 2)
            tensor = tensor[halves.swapaxes(1, 2).ravel()]
        if is_small or tensor.ndim == 1:
            writer.add_tensor(new_name, tensor.astype(np.float32))
        else:
            writer.add_tensor(new_name, tensor, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _model_card(path: Path, model: Llama, text: TextFormat, example: str, check: str) -> str:
    circuit, prompt = text.circuit, example[: text.prompt_length]
    roles = {"input": circuit.inputs, "output": circuit.outputs, "next state": circuit.registers}
    ports = "\n".join(
        f"- {role} `` {port} ``, of length {len(text.number(port, 0))}"
        for role, ports in roles.items()
        for port in ports
    )
    going_on = "The model writes the outputs, and stops."
    if circuit.registers:
        going_on = "The model writes a line for each cycle, and reads its state from the last."
        going_on += f" It stops once `{text.until}` is not 0." * bool(text.until)
        going_on += " After each, add the next inputs and `=`." * (not text.runs_on)
    usage = f"""\
```python
from transformers import AutoModelForCausalLM, AutoTokenizer

folder = {path.as_posix()!r}
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder)
prompt = tokenizer("{prompt}", return_tensors="pt")
[tokens] = model.generate(**prompt, max_new_tokens={len(example) - len(prompt)})
print(tokenizer.decode(tokens, skip_special_tokens=True))  # {example}
```"""
    return f"""\
# {circuit.name}

The circuit `{circuit.name}` as a Llama of {model.shape.blocks} layers.
It was compiled by nandnet, and not trained. Its network was {check}.

The prompt is {"the inputs and `=`" if prompt else "empty"}. {going_on}
Numbers are in base {text.radix}, padded with zeros, with commas between them. Other text gets `?`.

{ports}

{f"For example: {example}" if _is_gguf(path) else usage}

It is exact in bfloat16 and float32, for {CONTEXT:,} tokens. Do not use float16, or quantise it.
`{_wires_file(path).name}` gives the place of each kept wire in the residual stream.
"""
