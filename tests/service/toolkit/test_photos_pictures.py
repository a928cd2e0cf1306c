"""What becomes of each kind of file."""

import io
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageFile, ImageOps

from service import limits
from service.toolkit.limited_process import LimitedProcess
from service.toolkit.photos import reasons
from service.toolkit.photos.reasons import Unusable
from service.toolkit.photos.safe_copies import safe_copy

#: `halves()` with `tags()`, encoded once: pi-heif only decodes.
HEIC = (Path(__file__).parents[2] / "support/data/portrait.heic").read_bytes()


def halves(size=(128, 64)):
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    return image


def tags(orientation=6):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: orientation, ExifTags.Base.Make: "SecretPhone"})
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (42.0, 39.0, 20.0)})
    return exif.tobytes()


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def copy_of(original):
    return Image.open(io.BytesIO(safe_copy(original).content))


def reason_for(original):
    with pytest.raises(Unusable) as caught:
        safe_copy(original)
    return str(caught.value)


PORTRAITS = {kind: encoded(halves(), kind, exif=tags()) for kind in ("JPEG", "PNG", "TIFF", "WEBP")}
PORTRAITS["HEIC"] = HEIC


@pytest.mark.parametrize("kind", PORTRAITS)
def test_a_portrait_photo_is_turned_once_and_loses_its_tags(kind):
    assert b"SecretPhone" in PORTRAITS[kind]
    copy = copy_of(PORTRAITS[kind])
    assert (copy.format, copy.size) == ("JPEG", (64, 128))
    assert copy.getpixel((32, 10))[0] > 200 > copy.getpixel((32, 118))[0]
    assert [marker for marker, _ in copy.applist] == ["APP0"]


@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_shown_as_a_viewer_would_show_it(orientation):
    image = halves()
    image.paste("white", (0, 0, 32, 32))
    original = encoded(image, "PNG", exif=tags(orientation))
    expected, copy = ImageOps.exif_transpose(Image.open(io.BytesIO(original))), copy_of(original)
    assert copy.size == expected.size
    for corner in ((x, y) for x in (5, -5) for y in (5, -5)):
        assert copy.getpixel(corner) == pytest.approx(expected.getpixel(corner), abs=20)


def test_comments_xmp_profiles_and_trailing_data_are_left_behind():
    extras = {"comment": b"secret", "xmp": b"<x>secret</x>", "icc_profile": b"secret"}
    assert b"secret" not in safe_copy(encoded(halves(), "JPEG", **extras) + b"secret").content


def test_garbled_tags_do_not_cost_the_picture():
    assert copy_of(encoded(halves(), "PNG", exif=b"Exif\0\0nonsense")).size == (128, 64)


@pytest.mark.parametrize(
    ("size", "shrunk"),
    [((4000, 3000), (limits.PHOTO_SIDE_PIXELS, 1200)), ((9000, 1), (limits.PHOTO_SIDE_PIXELS, 1))],
)
def test_a_large_photo_is_shrunk(size, shrunk):
    copy = safe_copy(encoded(halves(size), "JPEG"))
    assert (copy.width, copy.height) == shrunk


@pytest.mark.parametrize(
    ("mode", "color", "kind", "grey"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", 255),
        ("LA", (0, 0), "PNG", 255),
        ("I;16", 32768, "PNG", 128),
        ("I;16B", 32768, "TIFF", 128),
        ("CMYK", (0, 0, 0, 127), "JPEG", 128),
        ("L", 128, "GIF", 128),
        ("1", 1, "TIFF", 255),
    ],
)
def test_unusual_color_modes_keep_their_look(mode, color, kind, grey):
    copy = copy_of(encoded(Image.new(mode, (16, 16), color), kind))
    assert copy.getpixel((8, 8)) == pytest.approx((grey,) * 3, abs=3)


@pytest.mark.parametrize("size", [(9000, 9000), (60_000, 60_000), (1, 50_000_000)])
def test_a_pixel_bomb_is_refused_without_being_decoded(size, monkeypatch):
    png = encoded(halves(), "PNG")
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    bomb = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("It was decoded."))
    # Run here, where the patch can see it.
    monkeypatch.setattr(LimitedProcess, "run", lambda _, function, *arguments: function(*arguments))
    assert reason_for(bomb) == reasons.TOO_MANY_PIXELS


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", PORTRAITS)
def test_half_a_file_is_called_damaged(kind):
    assert reason_for(PORTRAITS[kind][: len(PORTRAITS[kind]) // 2]) == reasons.DAMAGED


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\0\0\0\x18ftyp3gp4", reasons.RECORDING),
        (b"\0\0\0\x14ftypqt  ", reasons.RECORDING),
        (b"#!AMR\n", reasons.RECORDING),
        (b"BEGIN:VCARD", reasons.NOT_A_PHOTO),
        (b"%PDF-1.7", reasons.NOT_A_PHOTO),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", reasons.NOT_A_PHOTO),
    ],
)
def test_other_files_are_named_for_what_they_are(content, reason):
    assert reason_for(content) == reason


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(sorted(PORTRAITS)), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_corrupted_file_ends_in_a_copy_or_a_reason(kind, at, noise):
    try:
        assert copy_of(PORTRAITS[kind][:at] + noise + PORTRAITS[kind][at + len(noise) :]).size
    except Unusable as reason:
        assert str(reason).endswith(".")


def test_the_decoders_are_not_loaded_until_a_photo_comes():
    code = "import sys, service.toolkit.photos.intake; print({'PIL', 'pi_heif'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
