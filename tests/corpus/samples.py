"""The same paragraphs as a file of each format."""

import csv
import io
import json
import textwrap
import zipfile
from email.message import EmailMessage
from html import escape

import openpyxl
import pptx
import pyarrow as pa

from kg_pipeline import storage
from kg_pipeline.corpus.listing import list_corpus
from kg_pipeline.corpus.parsing import read_documents
from kg_pipeline.corpus.sentences import for_the_model
from kg_pipeline.corpus.source_file import Fields, Piece
from tests.graphs import write_corpus

_OFFICE = "http://schemas.openxmlformats.org"


def read(folder, name, content, text=(), id=None):
    path = write_corpus(folder, {name: content}) / name
    return list(read_documents(Piece(list_corpus(str(path)).files[0]), Fields(text, id)))


def sentences(documents):
    return [for_the_model(sentence.text) for document in documents for sentence in document.sentences]


def pdf(pages):
    """Each page is a list of lines, or None for a picture."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = "".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj T* " for line in lines or ())
        stream = f"BT /F 10 Tf 12 TL 20 800 Td {shown}ET" if lines else "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream".encode())
        page = f"/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{page}>>".encode())
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode()
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def docx(paragraphs, more=""):
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in paragraphs) + more
    kind = f"{_OFFICE}/officeDocument/2006/relationships/officeDocument"
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
            f'<Relationship Id="r" Type="{kind}" Target="word/document.xml"/></Relationships>',
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body>'
            "</w:document>",
        )
    return file.getvalue()


def slides(paragraphs):
    deck = pptx.Presentation()
    for text in paragraphs:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    deck.save(file := io.BytesIO())
    return file.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def delimited(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue().encode()


def message(text, **attachments):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "News", "Mon, 3 May 2021 09:30:00 +0200"
    mail.set_content(text)
    mail.add_alternative(f"<p>{escape(text)}</p>", subtype="html")
    for suffix, content in attachments.items():
        mail.add_attachment(content, "application", "octet-stream", filename=f"file.{suffix}")
    return mail.as_bytes()


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def wiki(paragraphs):
    articles = (
        f'<doc id="{n}" url="?curid={n}" title="T">\nT\n\n{escape(p)}\n\n</doc>\n'
        for n, p in enumerate(paragraphs)
    )
    return "".join(articles).encode()


def _rows(paragraphs):
    return [("id", "text"), *enumerate(paragraphs)]


def _records(paragraphs):
    return [{"id": number, "text": text} for number, text in enumerate(paragraphs)]


def _page(paragraphs):
    body = "".join(f"<p>{escape(text)}</p>" for text in paragraphs)
    return f"<html><nav><a href=/>Home</a></nav><main>{body}</main><footer>Legal</footer></html>".encode()


WRITERS = {
    "a.txt": lambda paragraphs: "\n\n".join(paragraphs).encode(),
    "a.md": lambda paragraphs: "\n\n".join(paragraphs).encode(),
    "a.html": _page,
    "a.pdf": lambda paragraphs: pdf([textwrap.wrap(text, 90)[:60] for text in paragraphs]),
    "a.docx": docx,
    "a.pptx": slides,
    "a.eml": lambda paragraphs: message("\n\n".join(paragraphs)),
    "a.json": lambda paragraphs: json.dumps(_records(paragraphs), indent=1).encode(),
    "a.jsonl": lambda paragraphs: json_lines(_records(paragraphs)),
    "a.csv": lambda paragraphs: delimited(_rows(paragraphs)),
    "a.tsv": lambda paragraphs: delimited(_rows(paragraphs), "\t"),
    "a.xlsx": lambda paragraphs: workbook(_rows(paragraphs)),
    "a.parquet": lambda paragraphs: bytes(storage.parquet_bytes(pa.Table.from_pylist(_records(paragraphs)))),
    "wiki_00": wiki,
}
