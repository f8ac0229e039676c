"""How well and how fast files are read: python -m benchmarks.reading DATA

DATA holds prose_wikipedia_en/, and may hold documents/ and sentence_golden_rules/. Times are one core's, from
a file's bytes to its kept shards.
"""

import argparse
import gzip
import json
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from kg_pipeline.corpus.formats.html import main_content
from kg_pipeline.corpus.listing import list_corpus
from kg_pipeline.corpus.parsing import read_documents
from kg_pipeline.corpus.readings import Batch, read_batch, stamp_of
from kg_pipeline.corpus.sentences import for_the_model, split_sentences
from kg_pipeline.corpus.source_file import Fields, Piece
from kg_pipeline.records import Document
from tests.corpus.samples import WRITERS

_PARAGRAPHS_A_FILE = {"a.pptx": 20, "a.eml": 10} | dict.fromkeys(
    ("a.txt", "a.md", "a.html", "a.pdf", "a.docx"), 50
)


def documents_in(source: Path) -> Iterator[Document]:
    for file in list_corpus(str(source)).files:
        yield from read_documents(Piece(file), Fields())


def paragraphs_in(source: Path, n_characters: int) -> list[str]:
    """Of four sentences each."""
    paragraphs = []
    for document in documents_in(source):
        for start in range(0, len(document.sentences), 4):
            paragraphs.append(" ".join(sentence.text for sentence in document.sentences[start : start + 4]))
            if (n_characters := n_characters - len(paragraphs[-1])) < 0:
                return paragraphs
    return paragraphs


def seconds_to_read(folder: Path) -> float:
    pieces = [Piece(file) for file in list_corpus(str(folder)).files]
    with tempfile.TemporaryDirectory() as kept:
        started = time.process_time()
        batch = Batch(0, f"{kept}/files/0.json", pieces, [stamp_of(piece, Fields()) for piece in pieces], [])
        reading = read_batch(batch, kept, Fields())
        assert not reading.n_failed, reading.first_failure
        return time.process_time() - started


def time_formats(paragraphs: list[str], scratch: Path) -> None:
    megabytes = sum(len(paragraph.encode()) for paragraph in paragraphs) / 1e6
    for name, write in WRITERS.items():
        (folder := scratch / name).mkdir()
        step = _PARAGRAPHS_A_FILE.get(name, len(paragraphs))
        for start in range(0, len(paragraphs), step):
            (folder / f"{start}{name}").write_bytes(write(paragraphs[start : start + step]))
        seconds = min(seconds_to_read(folder) for _ in range(2))  # the first imports the library
        print(f"{name.removeprefix('a.'):10}{megabytes / seconds:5.1f} MB of text a second")


def time_endless_text() -> None:
    for unit in ("a", "word ", "“a. B", "(a, "):
        seconds = []
        for size in (100_000, 1_000_000):
            started = time.process_time()
            list(split_sentences(unit * (size // len(unit))))
            seconds.append(time.process_time() - started)
        print(f"{unit!r} repeated: 0.1 MB in {seconds[0]:.3f} s, 1 MB in {seconds[1]:.3f} s")


def score_golden_rules(folder: Path) -> None:
    for path in sorted(folder.glob("*.jsonl.gz")):
        rules = list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))
        right = sum([s.text for s in split_sentences(rule["text"])] == rule["sentences"] for rule in rules)
        print(f"{path.name}: {right} of {len(rules)} golden rules")


def list_documents(folder: Path) -> None:
    """A saved page is compared with the paragraphs that Mozilla's Readability keeps of it."""
    for document in documents_in(folder):
        line = f"{document.doc_id}: {document.problem or f'{len(document.sentences)} sentences'}"
        if ".source." in document.doc_id:
            page = gzip.decompress(
                Path(document.source.replace(".source.", ".expected.")).read_bytes()
            ).decode()
            prose = main_content("".join(re.findall(r"<p\b.*?</p>", page, re.DOTALL)))[1]
            expected = {for_the_model(sentence.text) for sentence in split_sentences(prose)}
            found = expected & {for_the_model(sentence.text) for sentence in document.sentences}
            line += f", with {len(found)} of the {len(expected)} expected"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=float, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_formats(
            paragraphs_in(args.data / "prose_wikipedia_en", int(args.megabytes * 1e6)), Path(scratch)
        )
    time_endless_text()
    score_golden_rules(args.data / "sentence_golden_rules")
    if (args.data / "documents").exists():
        list_documents(args.data / "documents")


if __name__ == "__main__":
    main()
