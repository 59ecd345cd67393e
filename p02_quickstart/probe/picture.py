"""A PNG of coloured stripes, in an order that a model cannot guess."""

import base64
import struct
import zlib
from collections.abc import Sequence

COLOURS = {
    "red": b"\xff\x00\x00",
    "green": b"\x00\xa0\x00",
    "blue": b"\x00\x00\xff",
    "yellow": b"\xff\xff\x00",
    "black": b"\x00\x00\x00",
    "purple": b"\x90\x00\xc0",
}
STRIPE, HEIGHT = 48, 128


def draw(colours: Sequence[str]) -> str:
    """Return a data URL."""
    row = b"\0" + b"".join(COLOURS[name] * STRIPE for name in colours)
    header = struct.pack(">IIBBBBB", STRIPE * len(colours), HEIGHT, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(row * HEIGHT), b"IEND"):
        png += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
