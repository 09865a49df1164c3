"""Compiling kernels with numba, and calling them. `call` is the only way in.

A context record is passed as the address of a C struct, with 8 bytes for each field: a number, or
the address of an array's data. numba's own way, a tuple, is read-only, and copies seven words for
each array into every call, which makes kernels slower both to compile and to run.

Left to itself, numba would optimise each kernel, make machine code for it, and do both again in
every caller up to the top. Here a kernel is only translated to LLVM's language, and the function
that Python calls is optimised once, whole. Both take numba's low-level interface, which no other
module uses.
"""

# mypy: disable-error-code="untyped-decorator, misc"

import inspect
import pickle
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate

from nandnet.support import progress
from nandnet.support.garbage_collection import no_cycle_collection

Kernel = Callable[..., Any]

_compiling = threading.Lock()
# Without reference counting, passing arrays from kernel to kernel is free.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
_DATA = (int, float, str, bytes, tuple, np.ndarray, np.generic)
"""numba builds a global of these types into the code, as a constant."""


def call(function: Kernel, arguments: Sequence[Any]) -> Any:
    signature = tuple(_type_of(x) if is_dataclass(x) else numba.typeof(x) for x in arguments)
    with _compiling:
        machine_code = _compiled(function, signature).get_overload(signature)
    structs = {at: _to_struct(each) for at, each in enumerate(arguments) if is_dataclass(each)}
    passed = (structs[at].ctypes.data if at in structs else x for at, x in enumerate(arguments))
    result = machine_code(*passed)
    for at, struct in structs.items():
        _copy_back(struct, arguments[at])
    return result


@cache
@no_cycle_collection()
def _compiled(function: Kernel, signature: tuple[Any, ...]) -> Any:
    _prepare(function)
    cached, fresh = (numba.njit(nogil=True, **_OPTIONS)(function) for _ in range(2))
    with progress.task("compiling nandnet's inner loops, once after installing"):
        # There may be no folder to write to, and unpickling a damaged file can raise anything.
        with suppress(Exception):
            cached.enable_caching()
            cached.compile(signature)
            return cached
        with suppress(OSError):
            cached.recompile()  # This empties the cache, for the next run to fill.
        fresh.compile(signature)
        return fresh


@cache
def _prepare(function: Kernel) -> None:
    """numba notices changes to the function's own file only. It names the cache after the
    function, so the name gets a checksum of everything else that goes into the machine code."""
    called = sorted(_called_by(function), key=lambda each: (each.__module__, each.__name__))
    files = [__file__, *(each.__code__.co_filename for each in called)]
    sources = [Path(file).read_bytes() for file in dict.fromkeys(files)]
    constants = [each for kernel in called for each in _named_by(kernel) if isinstance(each, _DATA)]
    function.__qualname__ += f"_{zlib.crc32(pickle.dumps([sources, constants])):08x}"
    for each in {*called} - {function}:
        _register(each)


def _called_by(function: Kernel) -> set[Kernel]:
    """The function, and the kernels that it calls by name, directly or not."""
    callees = [each for each in _named_by(function) if hasattr(each, "is_kernel")]
    return {function}.union(*map(_called_by, callees))


def _named_by(function: Kernel) -> list[Any]:
    """Its defaults and the globals that it names, also those behind a module's name and a dot."""
    names, scopes = function.__code__.co_names, [function.__globals__]
    scopes += [vars(each) for each in map(scopes[0].get, names) if isinstance(each, ModuleType)]
    found = [scope[name] for scope in scopes for name in names if name in scope]
    return [*(function.__defaults__ or ()), *found]


# Calls from kernel to kernel


@cache
def _register(function: Kernel) -> None:
    def signature(*arguments: Any) -> Any:
        return _translated(function, tuple(map(_widened, arguments))).signature

    vars(signature)["pysig"] = inspect.signature(function)
    extending.type_callable(function)(lambda _: signature)

    @extending.lower_builtin(function, types.VarArg(types.Any))
    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = _translated(function, signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, arguments)


def _widened(argument: Any) -> Any:
    """One translation serves for constants, and for signed numbers of any size."""
    argument = types.unliteral(argument)
    return types.int64 if argument in types.signed_domain else argument


@cache
def _translated(function: Kernel, arguments: tuple[Any, ...]) -> Any:
    flags, contexts = compiler.Flags(), (cpu_target.typing_context, cpu_target.target_context)
    cpu_target.options.parse_as_flags(flags, {**_OPTIONS, "no_cpython_wrapper": True})
    flags.no_compile, flags.enable_pyobject = True, False
    library = _Untouched(cpu_target.target_context.codegen(), function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)


class _Untouched(codegen.JITCodeLibrary):
    """Code that is only there to be linked into its caller's."""

    def _optimize_functions(self, _module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


# Context records


def _to_struct(record: Any) -> Any:
    values = _values(record)
    layout = [(name, "f8" if isinstance(value, float) else "i8") for name, value in values.items()]
    words = (each.ctypes.data if isinstance(each, np.ndarray) else each for each in values.values())
    return np.array(tuple(words), dtype=layout)


def _copy_back(struct: Any, record: Any) -> None:
    """The numbers, which a kernel may have assigned."""
    for name, value in _values(record).items():
        if not isinstance(value, np.ndarray):
            setattr(record, name, type(value)(struct[name]))


def _type_of(record: Any) -> Any:
    members = tuple((name, _member_type(value)) for name, value in _values(record).items())
    return _RecordType(type(record).__name__, members)


def _values(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _member_type(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return types.CPointer(numba.from_dtype(value.dtype))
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
