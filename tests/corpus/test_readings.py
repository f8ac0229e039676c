"""Reading batches into kept shards, without Beam or a model."""

import errno
import io
import os

import pytest

from kg_pipeline import KgError, storage
from kg_pipeline.corpus import planning, readings, shards
from kg_pipeline.corpus.listing import list_corpus
from kg_pipeline.corpus.source_file import Fields
from tests.corpus.samples import WRITERS, json_lines, sentences
from tests.graphs import write_corpus


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(readings, "RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 200)

    def run(*text_field, meanwhile=lambda: None):
        """The number of files parsed, and the documents."""
        kept, plan, fields = str(tmp_path / "kept"), str(tmp_path / "plan"), Fields(text_field)
        planning.write_plan(list_corpus(str(tmp_path / "in")).files, fields, kept, plan)
        meanwhile()
        found = [
            readings.load_reading(batch.path) if is_kept else readings.read_batch(batch, kept, fields)
            for batch, is_kept, _ in planning.read_plan(plan)
        ]
        documents = [
            document for reading in found for shard in reading.shards for document in shard.documents()
        ]
        return sum(reading.n_parsed for reading in found), documents

    return run


def test_only_a_changed_file_is_parsed_again(run, tmp_path):
    corpus = write_corpus(tmp_path / "in", {f"{n}.txt": f"Text {n}." for n in range(9)})
    write_corpus(corpus, {"5.jsonl": json_lines({"text": f"Row {n}.", "other": "Other."} for n in range(30))})
    n_parsed, documents = run()
    assert (n_parsed, run()) == (10, (0, documents))
    status = (corpus / "3.txt").stat()
    write_corpus(corpus, {"3.txt": "Edit 3."})
    os.utime(corpus / "3.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    n_parsed, edited = run()
    assert (n_parsed, sentences(edited)) == (
        1,
        [text.replace("Text 3", "Edit 3") for text in sentences(documents)],
    )
    n_parsed, other = run("other")
    assert (n_parsed, sentences(other).count("Other.")) == (1, 30)
    next((tmp_path / "kept/documents").iterdir()).unlink()
    assert run("other")[1] == other


@pytest.mark.parametrize("name", ["a.txt", "a.pdf", "a.jsonl", "a.parquet", "a.docx"])
def test_a_failing_disk_is_retried_and_never_kept_as_a_problem(name, run, tmp_path, monkeypatch):
    write_corpus(tmp_path / "in", {name: WRITERS[name](["Ana was born in Lima."])})
    faults, open_file = [1] * 4, storage.open_file

    class Failing(io.BytesIO):
        def read(self, *_):
            raise OSError(errno.EIO, "Input/output error")

    def opened(path):
        is_failing = path.endswith(name) and faults and faults.pop()
        return Failing(b"x" * 99) if is_failing else open_file(path)

    monkeypatch.setattr(storage, "open_file", opened)
    with pytest.raises(OSError, match=f"{name}: .*Input/output error"):
        run()
    assert sentences(run()[1]) == ["Ana was born in Lima."]


def test_a_split_file_that_changes_meanwhile_fails_the_run(run, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "RANGE_BYTES", 50)
    corpus = write_corpus(tmp_path / "in", {"a.jsonl": json_lines([{"text": "Some text."}] * 9)})
    with pytest.raises(KgError, match="changed while"):
        run(meanwhile=lambda: write_corpus(corpus, {"a.jsonl": json_lines([{"text": "Other."}] * 9)}))


def test_an_edit_moves_few_boundaries_and_equal_items_still_get_cut():
    def cut(items):
        return [tuple(run) for run in shards.cut_by_content(items, lambda item: (item, 10), 200)]

    items = list(map(str, range(2000)))
    assert len(set(cut([*items[:700], "new", *items[700:]])) - set(cut(items))) <= 3
    assert all(5 <= len(run) <= 80 for item in "abcdef" for run in cut([item] * 800))
