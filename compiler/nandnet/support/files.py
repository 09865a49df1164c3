"""Reading users' files with clear errors, and writing files without losing any.

A file is written under a scratch name, and renamed once it is whole. Inside `transaction()`, as
every command is, the renaming waits for the end, and no file that was read can be replaced.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

from nandnet.support.errors import Location, NandnetError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Record `path` as an input, and turn a failure to read it into an error that names it."""
    record_input(path)
    try:
        yield
    except UnicodeDecodeError:
        raise NandnetError(
            "this file is not UTF-8 text", Location(str(path)), "save it as UTF-8"
        ) from None
    except OSError as error:
        raise NandnetError(f"cannot read {path}: {cause(error)}") from None


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    with reading(path):
        _check_size(path, limit)
        data = Path(path).read_bytes()
    if not data:
        raise NandnetError("this file is empty", Location(str(path)))
    return data


def read_text(path: PathLike, limit: int = MAX_FILE_BYTES) -> str:
    with reading(path):
        _check_size(path, limit)
        text = Path(path).read_text(encoding="utf-8-sig")
    if not text or text.isspace():
        raise NandnetError("this file is empty", Location(str(path)))
    return text


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path to write to, which takes the place of `path` only if all goes well."""
    record_output(path)
    outer = _current.get()
    with nullcontext(outer) if outer else _Transaction().committing() as files, writing(path):
        target = Path(path)
        scratch = files.scratch_beside(target)
        scratch.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
        yield scratch
        files.finished[target] = scratch


@contextmanager
def transaction() -> Iterator[None]:
    """The files that this block writes replace their old versions together, or not at all."""
    if _current.get():
        yield
        return
    with _Transaction().committing() as files:
        token = _current.set(files)
        try:
            yield
        finally:
            _current.reset(token)


@contextmanager
def confined_to(folders: Iterable[Path], inputs: set[Path]) -> Iterator[None]:
    """This block reads no file outside the folders, by any link. Its `inputs` are noted."""
    token = _confinement.set(([folder.resolve() for folder in folders], inputs))
    try:
        yield
    finally:
        _confinement.reset(token)


def is_confined() -> bool:
    return _confinement.get() is not None


def record_input(file: PathLike | int) -> None:
    """Keep the transaction from replacing this file, given by its path or its descriptor."""
    if (confinement := _confinement.get()) and not isinstance(file, int):
        (folders, inputs), real = confinement, Path(os.path.realpath(file))
        if not any(map(real.is_relative_to, folders)):
            hint = (
                f"only files in {folders[0]} are read here, so copy it there" if folders else None
            )
            raise NandnetError(f"{file} is outside the folder", hint=hint)
        inputs.add(real)
    if (files := _current.get()) and (identity := _identity(file)):
        files.inputs.add(identity)
        files.check_apart(identity)


def record_output(path: PathLike) -> None:
    """Refuse a path that cannot be written, or that is an input now or turns out to be one."""
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():
            raise NandnetError(f"cannot write {path}: it is a folder or a device, not a file")
        if not Path(path).parent.is_dir():
            raise NandnetError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if (files := _current.get()) and (identity := _identity(path)):
        files.outputs[identity] = path
        files.check_apart(identity)


def cause(error: OSError) -> str:
    if isinstance(error, IsADirectoryError):
        return "it is a folder, not a file"
    return (error.strerror or str(error)).lower()


_Identity = tuple[int, int]


class _Transaction:
    def __init__(self) -> None:
        self.inputs: set[_Identity] = set()
        self.outputs: dict[_Identity, PathLike] = {}
        self.finished: dict[Path, Path] = {}
        """For each target, the scratch file that is ready to take its place."""
        self._cleanup = ExitStack()

    def check_apart(self, identity: _Identity) -> None:
        if identity in self.inputs and identity in self.outputs:
            raise NandnetError(
                f"{self.outputs[identity]} is also an input here", hint="choose another name"
            )

    def scratch_beside(self, target: Path) -> Path:
        """An unused name in the target's real folder, from which renaming is atomic."""
        scratch = Path(os.path.realpath(target)).with_name(f".{os.urandom(6).hex()}{target.suffix}")
        self._cleanup.callback(scratch.unlink, missing_ok=True)
        return scratch

    @contextmanager
    def committing(self) -> Iterator["_Transaction"]:
        with closing(self._cleanup):
            yield self
            self._commit()

    def _commit(self) -> None:
        """Renaming can fail too, so each old file but the last is set aside until the end."""
        with ExitStack() as undo:
            for number, (path, scratch) in enumerate(self.finished.items(), 1):
                with writing(path):
                    target = Path(os.path.realpath(path))
                    if not target.exists():
                        undo.callback(target.unlink, missing_ok=True)
                    elif number < len(self.finished):
                        undo.callback(target.replace(self.scratch_beside(target)).replace, target)
                    scratch.replace(target)
            undo.pop_all()


_current: ContextVar[_Transaction | None] = ContextVar("transaction", default=None)
_confinement: ContextVar[tuple[list[Path], set[Path]] | None] = ContextVar("folders", default=None)


def _identity(file: PathLike | int) -> _Identity | None:
    """The same for every name of a file, through symbolic and hard links alike."""
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116 (a Path cannot be a descriptor)
        return status.st_dev, status.st_ino
    return None


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn a failure to write `path` into an error that names it."""
    try:
        yield
    except OSError as error:
        raise NandnetError(f"cannot write {path}: {cause(error)}") from None


def _check_size(path: PathLike, limit: int) -> None:
    size = Path(path).stat().st_size
    if size > limit:
        raise NandnetError(
            f"this file has {size:,} bytes, and the limit is {limit:,}", Location(str(path))
        )
