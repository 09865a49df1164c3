"""For the tests of netlist files: writing one, and reading it or seeing it refused."""

import pytest

import nandnet
from nandnet.support.errors import NandnetError


def read(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return nandnet.read([path], **options)


def refusal(path, content, **options):
    """The error that reading gives. It must name the file."""
    with pytest.raises(NandnetError) as caught:
        read(path, content, **options)
    assert caught.value.location.file == str(path)
    return caught.value
