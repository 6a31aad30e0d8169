"""Pictures that Pillow cannot write, built byte by byte."""

import struct
import zlib

import numpy as np

WHITE_IS_ZERO, GREY_LEVELS, RGB, PALETTE, INKS = 0, 1, 2, 3, 5
DESCRIPTION, COLOUR_MAP, EXTRA_SAMPLES = 270, 320, 338


def packed(lines, bits):
    """Each line as bytes, with the highest bit first."""
    spread = (lines[..., None] >> np.arange(bits)[::-1]) & 1
    return np.packbits(spread.reshape(len(lines), -1).astype("u1"), axis=1)


def tiff(pixels, meaning=GREY_LEVELS, tags=None, bits=None, planes=False, tiles=False, order="<"):
    """Uncompressed, in strips of 5 rows or in tiles of 16 by 16."""
    pixels = np.atleast_3d(pixels)
    rows, columns, channels = pixels.shape
    high, wide = (16, 16) if tiles else (5, columns)
    if tiles:
        pixels = np.pad(pixels, [(0, -rows % 16), (0, -columns % 16), (0, 0)])
    blocks = []
    for plane in np.split(pixels, channels if planes else 1, axis=2):
        for top in range(0, rows, high):
            for left in range(0, columns, wide):
                block = plane[top : top + high, left : left + wide]
                block = packed(block, bits) if bits else block.astype(block.dtype.newbyteorder(order))
                blocks.append(block.tobytes())
    sizes = [len(block) for block in blocks]
    starts = 8 + np.cumsum([0, *sizes[:-1]])
    fields = {256: [columns], 257: [rows], 258: [bits or 8 * pixels.itemsize] * channels, 259: [1], 262: [meaning]}
    fields |= {277: [channels], 284: [2 if planes else 1], 339: [" uif".index(pixels.dtype.kind)] * channels}
    fields |= {322: [16], 323: [16], 324: starts, 325: sizes} if tiles else {273: starts, 278: [5], 279: sizes}
    fields |= tags or {}

    body, entries = b"".join(blocks), b""
    for tag, values in sorted(fields.items()):
        text = isinstance(values, bytes)
        value = values if text else np.array(values, order + "u2").tobytes()
        entries += struct.pack(order + "HHI", tag, 2 if text else 3, len(values))
        entries += value.ljust(4, b"\0") if len(value) <= 4 else struct.pack(order + "I", 8 + len(body))
        body += value
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return head + body + struct.pack(order + "H", len(fields)) + entries + bytes(4)


def bmp(indices, palette, bits, os2=False, downwards=False):
    rows, columns = indices.shape
    lines = packed(indices if downwards else indices[::-1], bits)
    data = np.pad(lines, [(0, 0), (0, -lines.shape[1] % 4)]).tobytes()
    if os2:
        header = struct.pack("<IHHHH", 12, columns, rows, 1, bits)
    else:
        header = struct.pack("<IiiHH", 40, columns, -rows if downwards else rows, 1, bits) + bytes(24)
    header += np.pad(palette[:, ::-1], [(0, 0), (0, 0 if os2 else 1)]).astype("u1").tobytes()
    return b"BM" + struct.pack("<III", 14 + len(header) + len(data), 0, 14 + len(header)) + header + data


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def interlaced_png(grey):
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    data = b"".join(b"\0" + line.tobytes() for y, x, down, across in passes for line in grey[y::down, x::across])
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", *grey.shape[::-1], 8, 0, 0, 0, 1))
    return b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", zlib.compress(data)) + png_chunk(b"IEND", b"")
