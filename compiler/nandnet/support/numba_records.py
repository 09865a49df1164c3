"""Teaching numba to pass a context record as the address of a C struct.

The struct has 8 bytes for each field: a number, or the address of an array's data. numba's own
way, a tuple, is read-only, and copies seven words for each array into every call, which makes
kernels slower both to compile and to run.
"""

# mypy: disable-error-code="untyped-decorator, misc"

from dataclasses import fields
from typing import Any

import numpy as np
from numba import extending, from_dtype, types
from numba.core.typing.templates import AttributeTemplate


def to_struct(record: Any) -> Any:
    values = _values(record)
    layout = [(name, "f8" if isinstance(value, float) else "i8") for name, value in values.items()]
    words = (each.ctypes.data if isinstance(each, np.ndarray) else each for each in values.values())
    return np.array(tuple(words), dtype=layout)


def copy_back(struct: Any, record: Any) -> None:
    """The numbers, which a kernel may have assigned."""
    for name, value in _values(record).items():
        if not isinstance(value, np.ndarray):
            setattr(record, name, type(value)(struct[name]))


def type_of(record: Any) -> Any:
    members = tuple((name, _member_type(value)) for name, value in _values(record).items())
    return _RecordType(type(record).__name__, members)


def _values(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _member_type(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return types.CPointer(from_dtype(value.dtype))
    return types.float64 if isinstance(value, float) else types.int64


class _RecordType(types.Type):
    def __init__(self, name: str, members: tuple[tuple[str, Any], ...]) -> None:
        self.members = dict(members)
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, *self.members.items()


extending.register_model(_RecordType)(extending.models.OpaqueModel)


@extending.unbox(_RecordType)
def _from_address(_record_type: Any, address: Any, unboxer: Any) -> Any:
    return extending.NativeValue(unboxer.pyapi.long_as_voidptr(address))


@extending.infer_getattr
class _Members(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record_type: _RecordType, name: str) -> Any:
        return record_type.members.get(name)


@extending.lower_getattr_generic(_RecordType)
def _get(context: Any, builder: Any, record_type: _RecordType, record: Any, name: str) -> Any:
    value = builder.load(_member(context, builder, record_type, record, name))
    if isinstance(record_type.members[name], types.CPointer):
        # An array stays where it is, so loops need not fetch its address again after each store.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@extending.lower_setattr_generic(_RecordType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (record_type, value_type), (record, value) = signature.args, arguments
    value = context.cast(builder, value, value_type, record_type.members[name])
    builder.store(value, _member(context, builder, record_type, record, name))


def _member(context: Any, builder: Any, record_type: _RecordType, record: Any, name: str) -> Any:
    offset = context.get_constant(types.intp, 8 * list(record_type.members).index(name))
    pointer = context.get_value_type(record_type.members[name]).as_pointer()
    return builder.bitcast(builder.gep(record, [offset]), pointer)
