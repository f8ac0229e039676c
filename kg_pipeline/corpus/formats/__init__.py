"""The kinds of file. A format is a module here with `read(source)`, and a line in `FORMATS`."""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import Literal, NamedTuple

from kg_pipeline.corpus.opening import DECOMPRESSORS
from kg_pipeline.corpus.source_file import Record, Source


class Format(NamedTuple):
    module: str
    suffixes: str
    library: str | None = None  # a new version of it may read a file differently
    text_share: float = 1.0  # characters of text per byte, roughly: it sizes the output's parts
    has_records: bool = False
    splits_by: Literal["lines", "row groups"] | None = None

    def read(self, source: Source) -> Iterable[Record]:
        return import_module(f"{__name__}.{self.module}").read(source)


FORMATS = (
    Format("plain_text", ".txt .text .rst"),
    Format("markdown", ".md .markdown", "markdown-it-py"),
    Format("html", ".html .htm .xhtml", "resiliparse", 0.2),
    Format("pdf", ".pdf", "pypdfium2", 0.1),
    Format("docx", ".docx", None, 0.3),
    Format("pptx", ".pptx", "python-pptx", 0.05),
    Format("email", ".eml", "resiliparse", 0.3, has_records=True),
    Format("json_file", ".json", has_records=True),
    Format("json_lines", ".jsonl .ndjson", has_records=True, splits_by="lines"),
    Format("delimited", ".csv .tsv", has_records=True),
    Format("xlsx", ".xlsx .xlsm", "openpyxl", 3, has_records=True),
    Format("parquet", ".parquet", None, 2, has_records=True, splits_by="row groups"),
    Format("unnamed", "", has_records=True, splits_by="lines"),
)
_BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes.split(" ")}
SUFFIXES = " ".join(format_.suffixes for format_ in FORMATS).strip()

_NOT_DOCUMENTS = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|webp|svg|ico|heic|avif|psd|eps"
    r"|zip|tar|tgz|tbz2|7z|rar|jar|whl|iso|dmg"
    r"|mp[34]|m4[av]|wav|flac|ogg|mov|avi|mkv|webm"
    r"|[ot]tf|woff2?|eot|css|js|map|py|pyc|sh|exe|dll|so|class|bin|db|sqlite|ini|lnk|crc|lock|npy|pkl|safetensors)"
)


def suffixes_of(name: str) -> tuple[str, str]:
    """The format's and the compression's, in lower case. Either may be empty."""
    name = name.rpartition("/")[2].lower()
    compression = next((suffix for suffix in DECOMPRESSORS if name.endswith(suffix)), "")
    # Neither "report.2020" nor "Dr. Who" has a suffix.
    found = re.search(r"\.(?!\d+$)[a-z0-9]{1,11}$", name.removesuffix(compression))
    return found[0] if found else "", compression


def format_of(name: str) -> Format | None:
    return _BY_SUFFIX.get(suffixes_of(name)[0])


def is_document(name: str) -> bool:
    """A file of an unknown kind counts as one, so that the summary names it."""
    return not _NOT_DOCUMENTS.fullmatch(suffixes_of(name)[0])
