"""A stored file as it may be served or mailed: without what a camera noted, such as its location.

No pixel is decoded, so a plan keeps its resolution and its pages. Only what is known to be needed
to draw the picture stays, since every maker has a place of its own for the rest.
"""

import re
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress

#: Far above any real file's count of segments, chunks, tags and strips. The rest is not read.
_MOST_PARTS = 1_000_000

_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_END, _COMMENT, _APPLICATIONS = 0xD9, 0xFE, range(0xE0, 0xF0)
_EXIF = b"Exif\0\0"
_KEPT_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe\0")
_JPEG_IN_PDF = re.compile(rb"stream\r?\n(?=\xff\xd8\xff)")
#: How far before its stream a PDF may say that it is a JPEG.
_DICTIONARY_BYTES = 4096

_KEPT_CHUNKS = b"IHDR PLTE IDAT IEND tRNS pHYs gAMA cHRM sRGB iCCP cICP sBIT bKGD eXIf".split()

#: Which way is up, and the dots per inch.
_EXIF_TAGS = (274, 282, 283, 296)
_TIFF_TAGS = {
    *_EXIF_TAGS,
    *(254, 255, 256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 280, 281, 284, 292, 293, 297),
    *(301, 317, 318, 319, 320, 322, 323, 324, 325, 332, 338, 339, 340, 341, 347),
    *(512, 513, 514, 515, 517, 518, 519, 520, 521, 529, 530, 531, 532, 34675),
}
#: Each tag that points at pixels, and the tag that gives their lengths.
_PIXELS = {273: 279, 324: 325, 513: 514}
_COMPRESSION, _AS_JPEG = 259, (6, 7)
#: The tables of the first kind of JPEG in a TIFF, whose lengths no tag gives.
_QUANTIZATION, _HUFFMAN = 519, (520, 521)
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}


def without_camera_data(content: bytes) -> bytes:
    if content.startswith(_JPEG):
        copy = bytearray(content)
        return bytes(copy[: _blank_jpeg(copy, 0, len(copy), _parts())])
    if content.startswith(_PNG):
        return _png(content)
    if content.startswith((b"II*\0", b"MM\0*")):
        return _tiff(content, _TIFF_TAGS, _parts())
    # Any change would void the digital seal on an engineer's plan.
    if content.startswith(b"%PDF-") and b"/ByteRange" not in content:
        return _pdf(content)
    return content


def _parts() -> Iterator[int]:
    """One file's allowance of steps, which all the loops over it share."""
    return iter(range(_MOST_PARTS))


def _blank_jpeg(file: bytearray, at: int, end: int, parts: Iterator[int]) -> int:
    """In place, so that a file around it keeps its offsets. Returns where the picture ends."""
    for _ in parts:
        if not (found := _MARKER.search(file, at, end)):
            return end
        marker, start = file[found.end() - 1], found.end() + 2
        if marker == _END:
            return found.end()
        at = min(end, found.end() + max(2, int.from_bytes(file[found.end() : start])))
        if marker == _COMMENT or marker in _APPLICATIONS:
            said = bytes(file[start:at])
            if said.startswith(_EXIF):
                file[start:at] = _EXIF + _tiff(said.removeprefix(_EXIF), _EXIF_TAGS, parts)
            elif marker == _COMMENT or not said.startswith(_KEPT_SEGMENTS):
                file[start:at] = bytes(len(said))
    return at


def _pdf(content: bytes) -> bytes:
    """A phone that makes a PDF of a photo puts the whole JPEG in it."""
    copy, parts, at = bytearray(content), _parts(), 0
    for _ in parts:
        if not (found := _JPEG_IN_PDF.search(content, at)):
            break
        if (at := content.find(b"endstream", found.end())) < 0:
            break
        if b"/DCT" not in content[max(0, found.start() - _DICTIONARY_BYTES) : found.start()]:
            continue
        picture_ends = _blank_jpeg(copy, found.end(), at, parts)
        if (trailer := copy[picture_ends:at]).strip():
            copy[picture_ends:at] = b"\n" * len(trailer)
    return bytes(copy)


def _png(content: bytes) -> bytes:
    kept, at, parts = [_PNG], len(_PNG), _parts()
    for _ in parts:
        length, kind = int.from_bytes(content[at : at + 4]), content[at + 4 : at + 8]
        chunk, at = content[at : at + length + 12], at + length + 12
        if kind == b"eXIf":
            body = kind + _tiff(chunk[8:-4], _EXIF_TAGS, parts)
            chunk = chunk[:4] + body + zlib.crc32(body).to_bytes(4)
        if kind in _KEPT_CHUNKS:
            kept.append(chunk)
        if kind in (b"IEND", b""):
            break
    return b"".join(kept)


def _tiff(content: bytes, tags: Collection[int], parts: Iterator[int]) -> bytes:
    """Zeros, but for those tags and what they point at, where they were. EXIF is a TIFF too."""
    order = "<" if content.startswith(b"II") else ">"
    copy, pages, room = bytearray(len(content)), set(), 4 * len(content)

    def read(layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(order + layout, content, at)

    def keep(at: int, length: int) -> None:
        """Pages may share a table, but a file that points at itself over and over is cut short."""
        nonlocal room
        if room > 0:
            piece = content[at : at + length]
            copy[at : at + len(piece)], room = piece, room - len(piece)

    keep(0, 8)
    # A damaged file keeps the pages that come before the damage.
    with suppress(struct.error):
        (page,) = read("I", 4)
        while page and page not in pages and next(parts, None) is not None:
            pages.add(page)
            first, (count,) = page + 2, read("H", page)
            entries, numbers = [], {}
            for entry, _ in zip(range(first, first + 12 * count, 12), parts, strict=False):
                tag, kind, many, pointer = read("HHII", entry)
                if tag in tags and kind in _TYPE_BYTES:
                    entries.append(content[entry : entry + 12])
                    length = many * _TYPE_BYTES[kind]
                    at = pointer if length > 4 else entry + 8
                    keep(at, length if length > 4 else 0)
                    if kind in (3, 4):
                        numbers[tag] = (at, many, "H" if kind == 3 else "I")

            def values(tag: int, of: dict[int, tuple[int, int, str]] = numbers) -> Iterator[int]:
                at, many, layout = of.get(tag, (0, 0, "I"))
                for index, _ in zip(range(many), parts, strict=False):
                    yield read(layout, at + index * struct.calcsize(order + layout))[0]

            is_jpeg = next(values(_COMPRESSION), None) in _AS_JPEG
            for where, lengths in _PIXELS.items():
                for at, length in zip(values(where), values(lengths), strict=False):
                    keep(at, length)
                    if room > 0 and is_jpeg and content.startswith(_JPEG, at):
                        _blank_jpeg(copy, at, min(at + length, len(copy)), parts)
            for at in values(_QUANTIZATION):
                keep(at, 64)
            for at in (each for tag in _HUFFMAN for each in values(tag)):
                keep(at, 16 + sum(content[at : at + 16]))
            last = first + 12 * count
            following = content[last : last + 4]
            listed = struct.pack(f"{order}H", len(entries)) + b"".join(entries) + following
            copy[page : page + len(listed)] = listed
            (page,) = read("I", last)
    return bytes(copy)
