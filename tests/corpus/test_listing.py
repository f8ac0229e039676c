import os

import pytest

from kg_pipeline import KgError
from kg_pipeline.corpus.listing import list_corpus
from kg_pipeline.corpus.parsing import read_documents
from kg_pipeline.corpus.source_file import Fields, Piece
from tests.graphs import write_corpus

NAMES = ["A [1].TXT", "b.md", "news/c.txt", "news/old/d.txt"]


def names(source):
    return [file.name for file in list_corpus(str(source)).files]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", NAMES),
        ("A [1].TXT", NAMES[:1]),
        ("*.txt", NAMES[:1]),
        ("**/*.txt", [NAMES[0], *NAMES[2:]]),
        ("n*", NAMES[2:]),
        ("news/*/[cd].txt", ["old/d.txt"]),
    ],
)
def test_a_folder_a_file_or_a_pattern(source, expected, tmp_path):
    assert names(write_corpus(tmp_path / "in [2]", dict.fromkeys(NAMES, "Text.")) / source) == expected


def test_a_pattern_that_matches_nothing_is_an_error(tmp_path):
    with pytest.raises(KgError, match="no file matches"):
        names(write_corpus(tmp_path, {"a.txt": ""}) / "*.pdf")


def test_other_files_are_counted_and_graphs_are_not_read(tmp_path):
    files = [
        "a.txt",
        "b.doc",
        "c.PNG",
        "d.tar.gz",
        ".git/x",
        "~$e.docx",
        "out/.kg_pipeline",
        "out/manifest.json",
    ]
    listing = list_corpus(str(write_corpus(tmp_path, dict.fromkeys(files, ""))))
    assert [file.name for file in listing.files] == ["a.txt", "b.doc"]
    assert listing.others == {".png": 1, ".tar": 1, "hidden": 2}


def test_links_are_followed_once_and_what_cannot_be_opened_is_listed(tmp_path, monkeypatch):
    write_corpus(
        tmp_path, {"in/real/a.txt": "", "in/locked/c.txt": "", "elsewhere/b.txt": "", "beside.txt": ""}
    )
    for name, target in {
        "again": "real",
        "real/loop": "..",
        "up": "..",
        "linked": "../elsewhere",
        "gone": "nothing",
    }.items():
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in/pipe")
    scandir = os.scandir

    def locked(path):  # permissions do not bind root
        if str(path).endswith("locked"):
            raise PermissionError(path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", locked)
    found = {file.name: file.problem or "" for file in list_corpus(str(tmp_path / "in")).files}
    assert list(found) == ["gone", "linked/b.txt", "locked/", "pipe", "real/a.txt"]
    assert "broken link" in found["gone"] and "permission" in found["locked/"] and "pipe" in found["pipe"]


def test_a_name_that_is_not_utf8_gets_an_id_that_is(tmp_path):
    (file,) = list_corpus(str(write_corpus(tmp_path, {os.fsdecode(b"caf\xe9.txt"): "Text."}))).files
    (document,) = read_documents(Piece(file), Fields())
    assert (document.doc_id, len(document.sentences)) == ("caf\\xe9.txt", 1)
