"""The last line of an SVG file, by which nandnet tells its own pictures from its users'.

It holds a checksum of the rest, so a picture that has been edited counts as the user's.
"""

import re
import zlib

_VERSION_0_1 = re.compile(rb"\n<!-- 0,0 -->\n<!-- \d+,\d+ -->\n</g>\n</svg>\n\Z")
"""Version 0.1 signed nothing, but its pictures end with two invisible nodes at their corners."""


def signed(svg: bytes) -> bytes:
    body = _unix_lines(svg).rstrip() + b"\n"
    return body + b"<!-- Drawn by nandnet: %08x -->\n" % zlib.crc32(body)


def is_signed(data: bytes) -> bool:
    svg = _unix_lines(data)
    body, _, _ = svg.rstrip().rpartition(b"\n")
    return signed(body) == svg or bool(_VERSION_0_1.search(svg))


def _unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
