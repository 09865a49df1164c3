"""Reading users' files with clear errors, and writing files without losing the old ones."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nandnet.support.errors import Location, NandnetError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn the ways in which reading `path` can fail into errors that name it."""
    try:
        yield
    except UnicodeDecodeError:
        raise NandnetError(
            "this file is not UTF-8 text", Location(str(path)), "save it as UTF-8"
        ) from None
    except OSError as error:
        raise NandnetError(f"cannot read {path}: {_cause(error)}") from None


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
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            raise NandnetError(f"cannot write {path}: it is a folder or a device, not a file")
        target = target.resolve()
        scratch = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
        try:
            scratch.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise NandnetError(f"cannot write {path}: {_cause(error)}") from None


def _check_size(path: PathLike, limit: int) -> None:
    size = Path(path).stat().st_size
    if size > limit:
        raise NandnetError(
            f"this file has {size:,} bytes, and the limit is {limit:,}", Location(str(path))
        )


def _cause(error: OSError) -> str:
    if isinstance(error, IsADirectoryError):
        return "it is a folder, not a file"
    return (error.strerror or str(error)).lower()
