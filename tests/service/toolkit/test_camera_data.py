"""A plan or a scan goes out with all of its pixels and pages, and nothing that a camera noted."""

import io
import struct

import pytest
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageSequence, PngImagePlugin
from pypdf import PdfReader

from service.core.journal.camera_data import without_camera_data
from tests.stories.wetlands.test_applying import apply, upload
from tests.support.town import MUD

SECRET = b"SecretPlace"
PAGES = [Image.effect_mandelbrot((96, 64), (-2, -1, 1, 1), quality) for quality in (20, 90)]


def tagged(kind, **options):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: SECRET.decode()})
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (42.0, 39.0, 20.0), 18: SECRET.decode()})
    first, second = (page.convert("1" if "group4" in options.values() else "RGB") for page in PAGES)
    if kind in ("TIFF", "MPO"):
        options |= {"save_all": True, "append_images": [second]}
    if "compression" in options:
        # The library that compresses them writes no directory of GPS tags.
        options |= {"description": SECRET.decode()}
    else:
        options |= {"exif": exif.tobytes()}
    first.save(file := io.BytesIO(), kind, dpi=(300, 300), **options)
    return file.getvalue() + b"a maker's trailer: " + SECRET


def png_text():
    (info := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", SECRET.decode())
    return info


FILES = {
    "JPEG": tagged("JPEG", xmp=SECRET, comment=SECRET),
    "progressive JPEG": tagged("JPEG", progressive=True),
    "PNG": tagged("PNG", pnginfo=png_text()),
    "TIFF": tagged("TIFF"),
    **{f"{way} TIFF": tagged("TIFF", compression=way) for way in ("group4", "tiff_lzw", "jpeg")},
}


def as_seen(content):
    return [
        (page.tobytes(), page.size, page.info["dpi"], page.getexif().get(274))
        for page in ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    ]


def assert_bare(content):
    assert SECRET not in content
    assert not any(struct.pack(f"{order}IIII", 42, 1, 39, 1) in content for order in "<>")


@pytest.mark.parametrize("original", FILES.values(), ids=FILES)
def test_a_picture_keeps_its_pixels_pages_resolution_and_way_up_and_nothing_else(original):
    assert_bare(copy := without_camera_data(original))
    assert as_seen(copy) == as_seen(original)


def test_a_second_picture_behind_a_jpeg_goes_with_its_tags():
    assert_bare(copy := without_camera_data(original := tagged("MPO")))
    assert as_seen(copy) == as_seen(original)[:1]


def test_a_photo_inside_a_pdf_loses_its_tags_unless_the_pdf_is_digitally_signed():
    (pdf := FPDF()).add_page()
    pdf.image(io.BytesIO(FILES["JPEG"]))
    original = bytes(pdf.output())
    assert SECRET in original
    assert_bare(copy := without_camera_data(original))
    before, after = (PdfReader(io.BytesIO(each)).pages[0].images[0] for each in (original, copy))
    assert before.image.tobytes() == after.image.tobytes()
    signed = original + b"/ByteRange"
    assert without_camera_data(signed) == signed


@settings(max_examples=150)
@given(st.sampled_from(list(FILES)), st.integers(0, 400), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_is_never_an_error_and_never_grows(name, at, junk, is_cut):
    damaged = FILES[name][:at] + junk + (b"" if is_cut else FILES[name][at + len(junk) :])
    assert len(without_camera_data(damaged)) <= len(damaged) + 12


def test_a_plan_is_stored_whole_and_served_bare(town):
    pat = apply(town, papers=upload(FILES["JPEG"], "plan.jpg"))
    assert_bare(pat.follow("plan.jpg").response.data)
    assert_bare(town.staff("/staff/permits/W-2027-0001").follow("plan.jpg").response.data)
    assert town.rows("select content from attachments") == [(FILES["JPEG"],)]


def test_a_photographed_confirmation_is_mailed_bare(town):
    town.report(MUD)
    staff = town.staff("/staff/releases/R-2027-0001")
    staff.submit("Record it", scan=upload(FILES["JPEG"]), signed_by="Pat Doe")
    _, (_, _, scan) = town.chief.emails()[-1].attachments
    assert_bare(scan)
    assert as_seen(scan) == as_seen(FILES["JPEG"])
