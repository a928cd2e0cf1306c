"""Reading the PDFs that the pages offer."""

from io import BytesIO

from pypdf import PdfReader


def words_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(pdf)).pages).split())
