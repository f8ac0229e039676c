"""WikiExtractor's output: articles between `<doc id url title>` and `</doc>` lines."""

import html
import re
from collections.abc import Iterator

from kg_pipeline.corpus import limits
from kg_pipeline.corpus.columns import as_metadata
from kg_pipeline.corpus.lines import lines_of
from kg_pipeline.corpus.source_file import Record, Source, Unreadable

OPENING = re.compile(r'\s*<doc id="(?P<id>[^"]*)"(?: url="(?P<url>[^"]*)")?.*? title="(?P<title>.*)">')


def read(source: Source) -> Iterator[Record]:
    article: Record | None = None
    body: list[str] = []
    size, is_between = 0, not source.start  # a later range opens within the article of the range before
    for number, line, is_past in lines_of(source):
        opening = OPENING.match(line) if isinstance(line, str) else None
        if opening:
            if article:
                yield _finished(article, body, "cut short: no </doc>")
            if is_past:
                return
            metadata = as_metadata({"url": opening["url"]}) if opening["url"] else None
            title = html.unescape(opening["title"])
            article, body, size = (
                Record(opening["id"] or f"{source.name}:{number}", "", title, metadata),
                [],
                0,
            )
            is_between = False
        elif not article:
            if is_between and (isinstance(line, Unreadable) or line.strip()):
                is_between = False
                yield Record(f"{source.name}:{number}", problem="text outside any <doc>")
            if is_past and not is_between:
                return
        elif isinstance(line, Unreadable):
            article = article._replace(problem=str(line))
        elif line.strip() == "</doc>":
            yield _finished(article, body, article.problem)
            article, is_between = None, True
        elif size <= limits.MAX_CHARACTERS:
            body.append(line)
            size += len(line)
    if article:
        yield _finished(article, body, "cut short: no </doc>")


def _finished(article: Record, body: list[str], problem: str | None) -> Record:
    """Each line is a paragraph, but the first only repeats the title."""
    if body and html.unescape(body[0].strip()) == article.title:
        body = body[1:]
    return article._replace(
        text=html.unescape("\n\n".join(filter(None, map(str.strip, body)))), problem=problem
    )
