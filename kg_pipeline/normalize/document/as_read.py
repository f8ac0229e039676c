"""A document as the model read it, so that wrapping and markup change no name and no pronoun's meaning."""

import re

from kg_model import Extraction, Mention, Triple
from kg_pipeline.corpus.cleaning import Cleaned
from kg_pipeline.normalize.document.claims import Statement
from kg_pipeline.normalize.document.entities import mentions_of
from kg_pipeline.records import ExtractedDocument

_ISO_DATE = re.compile(r"(?<![\w-])\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d(?![\d-])")


class AsRead:
    def __init__(self, extracted: ExtractedDocument) -> None:
        self._written: dict[tuple[int, Mention], Mention] = {}
        sentences, extractions = list(extracted.document.sentences), list(extracted.extractions)
        for number, sentence in enumerate(sentences):
            if "-" in sentence.text and (dates := list(_ISO_DATE.finditer(sentence.text))):
                extractions[number] = _with_whole_dates(extractions[number], dates)
            cleaned = Cleaned(sentence.text)
            if cleaned.text != sentence.text:
                sentences[number] = sentence._replace(text=cleaned.text)
                extractions[number] = self._moved(number, extractions[number], cleaned)
        document = extracted.document._replace(sentences=tuple(sentences))
        self.extracted = ExtractedDocument(document, tuple(extractions))

    def written(self, statement: Statement) -> Statement:
        """With the text and offsets that evidence shows."""
        if not self._written:
            return statement
        number, subject, _, object_, _ = statement
        return statement._replace(
            subject=self._written.get((number, subject), subject),
            object=self._written.get((number, object_), object_),
        )

    def _moved(self, number: int, extraction: Extraction, cleaned: Cleaned) -> Extraction:
        moved = {}
        for mention in mentions_of(extraction):
            start, end = cleaned.cleaned_span(mention.start, mention.end)
            moved[mention[1:3]] = Mention(cleaned.text[start:end], start, end, mention.type)
            self._written[number, moved[mention[1:3]]] = mention
        triples = (Triple(moved[s[1:3]], r, moved[o[1:3]], score) for s, r, o, score in extraction.triples)
        return Extraction(tuple(moved.values()), tuple(triples))


def _with_whole_dates(extraction: Extraction, dates: list[re.Match[str]]) -> Extraction:
    """The model's span may stop at a hyphen of 2001-09-17."""

    def whole(mention: Mention) -> Mention:
        for date in dates:
            if date.start() <= mention.start and mention.end <= date.end():
                return Mention(date[0], date.start(), date.end(), mention.type)
        return mention

    triples = (Triple(whole(s), r, whole(o), score) for s, r, o, score in extraction.triples)
    return Extraction(tuple(map(whole, extraction.mentions)), tuple(triples))
