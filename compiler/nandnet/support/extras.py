"""What to say when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from nandnet.support.errors import NandnetError

_EXPORT = "onnx", "onnxruntime", "safetensors", "gguf"
_EXTRA = f'pip install {" ".join(_EXPORT)}, or in a clone of nandnet: pip install ".[export]"'
_COMMANDS = dict.fromkeys(_EXPORT, _EXTRA) | {"torch": "pip install torch"}


@contextmanager
def needing(library: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        message = f"this needs {library}, which is not installed"
        raise NandnetError(message, hint=_COMMANDS[library]) from None
