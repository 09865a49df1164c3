"""For the tests of .bool text that must be refused."""

import pytest

import nandnet


def error_of(text, **options):
    with pytest.raises(nandnet.NandnetError) as raised:
        nandnet.parse(text, **options)
    return raised.value
