"""A PyTorch module as an ONNX model, so that any `forward` is read as it really runs."""

import io
import warnings
from collections.abc import Sequence

import torch

from nandnet.frontend.models.tracing import check_size
from nandnet.support.errors import NandnetError


def exported(module: torch.nn.Module, shape: Sequence[int] | None) -> bytes:
    """`shape` is that of one input, and by default what the first Linear reads."""
    if not isinstance(module, torch.nn.Module):
        raise NandnetError(
            f"from_torch takes a torch.nn.Module, not a {type(module).__name__}",
            hint="`nandnet.from_layers` takes tensors, and `nandnet.load` an .onnx file",
        )
    check_size(sum(each.numel() for each in module.parameters()))
    matrices = [each for each in module.parameters() if each.ndim == 2]
    if shape is None and not matrices:
        raise NandnetError("this module has no Linear to size its input by", hint=_SHAPE)
    shape = tuple(shape or matrices[0].shape[1:])
    example = next(module.parameters(), torch.zeros(0)).new_zeros((1, *shape))
    modes, file = {each: each.training for each in module.modules()}, io.BytesIO()
    try:
        # The tracing exporter needs no library but onnx. It warns that it is the older one.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module.eval(),
                (example,),
                file,  # type: ignore[arg-type]
                dynamo=False,
                input_names=["x"],
            )
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        message = f"PyTorch cannot export this module for an input of shape {shape}: {cause}"
        raise NandnetError(message, hint=_SHAPE) from None
    finally:
        for each, mode in modes.items():
            each.training = mode
    return file.getvalue()


_SHAPE = "give the shape of one input, without the batch: `shape=(28, 28)`"
