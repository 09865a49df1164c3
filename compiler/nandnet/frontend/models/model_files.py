"""A network from an .onnx or .safetensors file. Neither format can hold code."""

from pathlib import Path

from nandnet.frontend.models import own_exports
from nandnet.frontend.models.comparison import imported
from nandnet.frontend.models.originals import Original
from nandnet.frontend.models.tracing import Levels
from nandnet.ir import Design, Network
from nandnet.support import files
from nandnet.support.errors import Location, NandnetError
from nandnet.support.extras import needing


def read_model(path: Path, levels: Levels | None = None, argmax: bool = False) -> Network | Design:
    data = files.read_bytes(path)
    try:
        if path.suffix.lower() == ".onnx":
            return _read_onnx(data, path.stem, levels, argmax)
        with needing("safetensors"):
            return own_exports.from_safetensors(path)
    except NandnetError as error:
        raise error.at(Location(str(path))) from None


def _read_onnx(data: bytes, name: str, levels: Levels | None, argmax: bool) -> Network | Design:
    with needing("onnx"):
        from nandnet.frontend.models import onnx_graph
    with needing("onnxruntime"):
        from nandnet.frontend.models.onnx_session import in_onnxruntime

    model = onnx_graph.parse(data)
    original = in_onnxruntime(model, levels, argmax)

    def by_structure() -> tuple[Network, Original]:
        if levels is None and not argmax and (own := own_exports.from_onnx(model, original)):
            return own
        return onnx_graph.to_network(model, original, name=name, levels=levels)

    return imported(original, by_structure, name=name)
