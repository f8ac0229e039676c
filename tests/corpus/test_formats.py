import bz2
import gzip
import json
import random

import pytest

from kg_pipeline.corpus import limits
from tests.corpus import samples
from tests.corpus.samples import WRITERS, read, sentences

PARAGRAPHS = ["Zoë Müller, of AT&T, was born in Köln.", 'Tom Beck said "yes" and moved to Leeds.']


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".BZ2", bz2.compress)])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_sentences(name, suffix, pack, tmp_path):
    documents = read(tmp_path, name + suffix, pack(WRITERS[name](PARAGRAPHS)))
    assert [document.problem for document in documents if document.problem] == []
    assert sentences(documents) == PARAGRAPHS


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.pdf", "a.json", "a.jsonl", "a.parquet"])
def test_a_file_without_a_suffix_goes_by_its_content(name, tmp_path):
    assert sentences(read(tmp_path, "part-0", WRITERS[name](PARAGRAPHS))) == PARAGRAPHS


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_raises_nothing_and_still_has_a_row(name, tmp_path):
    whole, generator = WRITERS[name](PARAGRAPHS), random.Random(0)
    for _ in range(8):
        at = generator.randrange(len(whole))
        assert read(tmp_path, name, whole[:at] + generator.choice([b"", generator.randbytes(9) + whole[at:]]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4 and no more", "corrupt"),
        ("a.pdf", samples.pdf([None]), "only images"),
        ("a.docx", b"no archive", "corrupt"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.eml", b"Content-Type: multipart/encrypted; boundary=x\n\n", "encrypted"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt.gz", gzip.compress(b"Some text." * 99)[:-20], "corrupt"),
        ("a.json", b'{"text": ', "not valid JSON"),
        ("a.parquet", b"PAR1 nothing PAR1", "corrupt"),
        ("wiki_00", samples.wiki(["Text."])[:-7], "cut short"),
    ],
)
def test_an_unreadable_file_names_its_cause(name, content, cause, tmp_path):
    (document,) = read(tmp_path, name, content)
    assert cause in document.problem


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"word " * 9_000),
        ("a.txt", b"word " * 300_000),
        ("a.txt.gz", gzip.compress(b"word " * 300_000)),
        ("a.jsonl.gz", gzip.compress(b"\n" * 9_000_000)),
        ("a.docx", samples.docx(["word " * 300_000])),
    ],
    ids=range(5),
)
def test_limits(name, content, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 10_000)
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 20)
    (document,) = read(tmp_path, name, content)
    assert document.problem.startswith("too large") and not document.sentences


def test_a_pdf_sentence_runs_past_page_numbers_and_running_heads(tmp_path):
    pages = [
        ["Annual report", "Acme was founded in 1901 by Ana Ruiz, who was born in", "1"],
        ["Annual report", "Lima. It makes anvils and sells them all over the world.", "2"],
        None,
        ["Annual report", "Tom Beck has led the company since the spring of 2020.", "4"],
    ]
    (document,) = read(tmp_path, "a.pdf", samples.pdf(pages))
    assert sentences([document])[1] == "Acme was founded in 1901 by Ana Ruiz, who was born in Lima."
    assert [sentence.page for sentence in document.sentences] == [1, 1, 2, 4]
    assert document.problem == "read in part: only images on page 3"


def test_word_shows_tracked_changes_as_accepted_and_keeps_boxes_and_tables_apart(tmp_path):
    more = """<w:p><w:r><w:t>Ana lives in </w:t>
    <w:txbxContent><w:p><w:t>A box</w:t></w:p></w:txbxContent></w:r>
    <w:del><w:r><w:t>Oslo</w:t></w:r></w:del><w:ins><w:r><w:t>Lima.</w:t></w:r></w:ins></w:p>
    <w:tbl><w:tr><w:tc><w:p><w:r><w:t>A cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    assert sentences(read(tmp_path, "a.docx", samples.docx([], more))) == [
        "Ana lives in Lima.",
        "A box",
        "A cell",
    ]


def test_a_slide_is_a_page(tmp_path):
    (document,) = read(tmp_path, "a.pptx", samples.slides(["One", "", "Three"]))
    assert [(sentence.text, sentence.page) for sentence in document.sentences] == [("One", 1), ("Three", 3)]


def test_html_keeps_lists_and_cells_apart_and_drops_the_rest(tmp_path):
    page = """<title>T</title><body><nav><ul><li><a href=/>Home</a></ul></nav><script>var a;</script>
    <h1>Ana Ruiz</h1><p>Ana was\nborn in <b>Lima</b>.<sup class=reference>[a]</sup></p><p hidden>Secret.</p>
    <ul><li>lives in Oslo<li>works for Acme</ul><div>Tom Beck</div><div>ida Berg</div><p>She met<br>Sam.</p>
    <table><tr><td>Born<td>1961<tr><td>Died<td>2020</table>"""
    (document,) = read(tmp_path, "a.html", page)
    assert document.title == "T"
    assert sentences([document]) == [
        *("Ana Ruiz", "Ana was born in Lima.", "lives in Oslo", "works for Acme", "Tom Beck", "ida Berg"),
        *("She met Sam.", "Born", "1961", "Died", "2020"),
    ]


def test_markdown_loses_its_markup_and_code(tmp_path):
    text = "---\ntitle: Ana\n---\n# Life\nAna met [[Tom Beck|Tom]].[^1]\n"
    text += "```\nx = 1\n```\n| a | b |\n|-|-|\n> *Quoted.*"
    (document,) = read(tmp_path, "a.md", text)
    assert (document.title, sentences([document])) == ("Ana", ["Life", "Ana met Tom.", "a", "b", "Quoted."])


def test_an_email_has_its_date_and_its_attachments_are_documents(tmp_path):
    content = samples.message(
        "> Ana was born\n> in Lima.", docx=samples.docx(["Attached."]), png=b"x", doc=b"x"
    )
    mail, attached, unsupported = read(tmp_path, "a.eml", content)
    assert sentences([mail, attached]) == ["Ana was born in Lima.", "Attached."]
    assert (mail.title, attached.doc_id) == ("News", "a.eml/file.docx")
    assert json.loads(mail.metadata)["date"] == "2021-05-03T09:30:00+02:00"
    assert "unsupported" in unsupported.problem
