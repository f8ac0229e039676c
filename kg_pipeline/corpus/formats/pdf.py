"""PDF: the text layer, page by page. A sentence may run on to the next page."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate

import pypdfium2 as pdfium

from kg_pipeline.corpus.source_file import Record, Source, Unreadable

_LOCK = threading.Lock()  # PDFium is not thread-safe, and Beam's workers are threads
_LINE_END_HYPHEN = re.compile("(?<=\\w)[\ufffe\x02](?=[A-Z])|([\ufffe\x02])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?0(?: ?(?:of|/) ?0)?\W*")
_PAGES_NAMED = 10


def read(source: Source) -> Iterator[Record]:
    content = source.content()
    with _LOCK, closing(_opened(content)) as file:
        title = file.get_metadata_value("Title")
        texts, scanned = [], []
        for number, page in enumerate(file, 1):
            texts.append(_plain(page.get_textpage().get_text_range()))
            if not texts[-1].strip() and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            page.close()
    if not "".join(texts).strip():
        raise Unreadable("only images: it needs OCR" if scanned else "no text layer: it needs OCR")
    pages = _without_margins(texts)
    named = ", ".join(map(str, scanned[:_PAGES_NAMED])) + (", ..." if scanned[_PAGES_NAMED:] else "")
    problem = f"read in part: only images on page {named}" if scanned else None
    starts = tuple(accumulate(map(len, pages[:-1]), initial=0))
    yield Record(source.name, "".join(pages), title or None, None, problem, starts)


def _opened(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted: it needs a password") from error
        raise


def _plain(text: str) -> str:
    # A hyphen before a capital is the word's own: "Jean-Paul".
    text = _LINE_END_HYPHEN.sub(lambda match: "" if match[1] else "-", text.replace("\r\n", "\n"))
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _without_margins(texts: list[str]) -> list[str]:
    """Page numbers and running heads would land within the sentence that spans two pages."""
    pages = [text.strip().split("\n") for text in texts]
    edges = Counter(shape for lines in pages for shape in {_shape(lines[0]), _shape(lines[-1])})
    running = {
        shape for shape, count in edges.items() if count > max(2, len(pages) / 3) and shape[-1:] != "."
    }
    seen = set()
    for lines in pages:
        for edge in (0, -1):
            shape = _shape(lines[edge]) if len(lines) > 1 else ""
            if _PAGE_NUMBER.fullmatch(shape) or (shape and shape in seen):
                del lines[edge]
            elif shape in running:
                seen.add(shape)  # the first stays: it may be the title
    return ["\n".join(lines) + "\n" for lines in pages]


def _shape(line: str) -> str:
    """The same on every page, whatever its number."""
    return re.sub(r"\b\d{1,3}\b", "0", line.strip())
