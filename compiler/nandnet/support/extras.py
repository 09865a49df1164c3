"""What to say when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from nandnet.support.errors import NandnetError

_EXPORT = (
    'pip install onnx onnxruntime safetensors, or in a clone of nandnet: pip install ".[export]"'
)
_COMMANDS = dict.fromkeys(("onnx", "onnxruntime", "safetensors"), _EXPORT) | {
    "torch": "pip install torch"
}


@contextmanager
def needing(library: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        message = f"this needs {library}, which is not installed"
        raise NandnetError(message, hint=_COMMANDS[library]) from None
