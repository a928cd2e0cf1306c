"""Turns whatever was sent into a small, upright JPEG that carries nothing but its pixels."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from service import limits
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.photos import reasons
from service.toolkit.photos.reasons import Unusable

if TYPE_CHECKING:
    from PIL.Image import Image

_QUALITY = 82

#: Only the decoder that a file's first bytes call for ever sees it.
_SIGNATURES = {
    b"\xff\xd8\xff": "JPEG",
    b"\x89PNG\r\n\x1a\n": "PNG",
    b"II*\x00": "TIFF",
    b"MM\x00*": "TIFF",
    b"GIF87a": "GIF",
    b"GIF89a": "GIF",
}
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_OTHER_STILL_BRANDS = {b"avif", b"avis", b"crx "}
_RECORDINGS = (b"\x1aE\xdf\xa3", b"#!AMR", b"ID3", b"OggS", b"RIFF")

_DECODER = LimitedProcess()
#: Apart, since a request waits for its answer and must not queue behind slow photos.
_CHECKER = LimitedProcess()


@dataclass(frozen=True)
class Copy:
    content: bytes
    width: int
    height: int


def safe_copy(original: bytes) -> Copy:
    """Raises `Unusable` with the reason when there is no picture to be had."""
    try:
        return _DECODER.run(_copy, original, _format_of(original))
    except TooCostly:
        raise Unusable(reasons.TOO_MANY_PIXELS) from None


def is_readable(content: bytes) -> bool:
    """Of a JPEG, PNG or TIFF. No pixel is decoded, since a plan may have a great many."""
    try:
        return _CHECKER.run(_verify, content, _format_of(content))
    except TooCostly:
        return False


def is_picture(content: bytes) -> bool:
    """By its first bytes alone."""
    try:
        return bool(_format_of(content))
    except Unusable:
        return False


def shorter_side(picture: bytes) -> int | None:
    """In pixels, from its header. None if that cannot be read."""
    try:
        return _CHECKER.run(_shorter_side, picture, _format_of(picture))
    except (TooCostly, OSError):
        return None


def _shorter_side(picture: bytes, kind: str) -> int | None:
    from PIL import Image

    with suppress(Exception), Image.open(io.BytesIO(picture), formats=[kind]) as image:
        return min(image.size)
    return None


def _verify(content: bytes, kind: str) -> bool:
    from PIL import ImageFile, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

    readers: dict[str, Callable[[io.BytesIO], ImageFile.ImageFile]] = {
        "JPEG": JpegImagePlugin.JpegImageFile,
        "PNG": PngImagePlugin.PngImageFile,
        "TIFF": TiffImagePlugin.TiffImageFile,
    }
    try:
        readers[kind](io.BytesIO(content)).verify()
    except MemoryError:
        raise
    except Exception:
        # The readers answer bad data with exceptions of nearly every built-in class.
        return False
    return kind != "JPEG" or b"\xff\xd9" in content


def _copy(original: bytes, kind: str) -> Copy:
    from PIL import Image

    if kind == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    try:
        # Opening reads only the header, so a bomb is refused before it costs any memory.
        with Image.open(io.BytesIO(original), formats=[kind]) as image:
            pixels, side = image.width * image.height, max(image.size)
            if pixels > limits.PHOTO_PIXELS or side > limits.PHOTO_PIXELS_A_SIDE:
                raise Unusable(reasons.TOO_MANY_PIXELS)
            picture = _redrawn(image)
    except (Unusable, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise Unusable(reasons.TOO_MANY_PIXELS) from error
    except Exception as error:
        # The decoders answer bad data with exceptions of nearly every built-in class.
        raise Unusable(reasons.DAMAGED) from error
    picture.save(encoded := io.BytesIO(), "JPEG", quality=_QUALITY, optimize=True)
    return Copy(encoded.getvalue(), *picture.size)


def _format_of(content: bytes) -> str:
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            return kind
    box, brand = content[4:8], content[8:12]
    if content.startswith(b"RIFF") and brand == b"WEBP":
        return "WEBP"
    if box == b"ftyp" and brand in _HEIF_BRANDS:
        return "HEIF"
    if content.startswith(_RECORDINGS) or (box == b"ftyp" and brand not in _OTHER_STILL_BRANDS):
        raise Unusable(reasons.RECORDING)
    raise Unusable(reasons.NOT_A_PHOTO)


def _redrawn(image: "Image") -> "Image":
    """On a fresh white canvas, which has no metadata to pass on and no transparency."""
    from PIL import Image

    # A JPEG can be decoded at a fraction of its size, for a fraction of the time and memory.
    scale = min(1, limits.PHOTO_SIDE_PIXELS / max(image.size))
    image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    # Read after loading: the TIFF and HEIC decoders turn the picture themselves.
    turn = _turn_of(image)
    if image.mode.startswith("I;16"):
        # Converting would clip sixteen bits to white instead of scaling them.
        image = image.convert("I").point(lambda value: value / 256)
    if image.mode != (mode := "RGBA" if image.has_transparency_data else "RGB"):
        image = image.convert(mode)
    image.thumbnail((limits.PHOTO_SIDE_PIXELS, limits.PHOTO_SIDE_PIXELS), Image.Resampling.LANCZOS)
    canvas = Image.new("RGB", image.size, "white")
    canvas.paste(image, mask=image if mode == "RGBA" else None)
    return canvas if turn is None else canvas.transpose(Image.Transpose[turn])


def _turn_of(image: "Image") -> str | None:
    """Not `exif_transpose`, which rewrites every tag and so fails on one that is malformed."""
    from PIL.ExifTags import Base

    with suppress(Exception):
        return {
            2: "FLIP_LEFT_RIGHT",
            3: "ROTATE_180",
            4: "FLIP_TOP_BOTTOM",
            5: "TRANSPOSE",
            6: "ROTATE_270",
            7: "TRANSVERSE",
            8: "ROTATE_90",
        }.get(image.getexif().get(Base.Orientation, 1))
    return None
