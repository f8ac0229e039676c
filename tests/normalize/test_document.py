"""What the mention with a star before it resolves to."""

import pytest

from kg_pipeline.normalize.document.resolution import resolve
from kg_pipeline.normalize.rules import Rules
from tests.normalize.building import SCHEMA, document

RULES = Rules(SCHEMA)


def meaning(*lines: str) -> str | None:
    """The name of the entity of the mention that is marked `*[...]`."""
    sentence = next(number for number, line in enumerate(lines) if "*[" in line)
    extracted = document("d", [line.replace("*[", "[") for line in lines])
    mention = extracted.extractions[sentence].mentions[lines[sentence].partition("*[")[0].count("[")]
    position = (sentence, mention.start, mention.end)
    partners = {}
    for number, extraction in enumerate(extracted.extractions):
        for subject, _, object_, _ in extraction.triples:
            partners.setdefault((number, *subject[1:3]), []).append((number, *object_[1:3]))
            partners.setdefault((number, *object_[1:3]), []).append((number, *subject[1:3]))
    entity = resolve(extracted, {position: []}, partners, RULES, {}, refer=True).at.get(position)
    return entity and entity.name.text


SHORT_FORMS = [
    ("Marie Curie", "Students heard [Marie Curie|P].", "*[Curie|P] spoke."),
    ("Tony Blair", "*[Blair|P] wins", "[Tony Blair|P] has won."),
    ("Tony Blair", "[Tony Blair|P] and [Cherie Blair|P] came.", "*[Mr Blair|P] spoke."),
    ("Cherie Blair", "[Tony Blair|P] and [Cherie Blair|P] came.", "*[Mrs Blair|P] spoke."),
    ("Mrs Blair", "[Tony Blair|P] came.", "*[Mrs Blair|P] did not."),
    ("Curie", "[Marie Curie|P] met [Pierre Curie|P].", "*[Curie|P] spoke."),
    ("Marie Curie", "[Marie Curie|P] was a chemist.", "[Pierre Curie|P] helped.", "*[Curie|P] died."),
    ("William Henry Gates III", "[William Henry Gates III|P] came.", "*[Bill Gates|P] left."),
    ("John Smith", "[John Smith|P] came.", "*[J. Smith|P] left."),
    ("Jane Smith", "[John Smith|P] came.", "*[Jane Smith|P] left."),
    ("John Adams", "[John Quincy Adams|P] married *[John Adams|P].; 0 spouse 1"),
    ("Jordan", "[Michael Jordan|P] flew to *[Jordan|L]."),
    ("World Health Organization", "The [World Health Organization|O] ([WHO|O]) met.", "*[WHO|O] agreed."),
    ("Department of Trade and Industry", "The [Department of Trade and Industry|O] met.",
     "The *[DTI|O] agreed."),
    ("ABC", "[Alpha Beta Co|O] sued [Acme Box Club|O].", "*[ABC|O] lost."),
    ("US", "[Universal Studios|O] is big in the *[US|L]."),
    ("Ford Motor Company", "[Ford Motor Company|O] grew.", "*[Ford|O] hired."),
    ("Sony", "[Sony Music|O] belongs to *[Sony|O].; 0 owned_by 1"),
    ("Acme Ltd", "[Acme Inc.|O] owns *[Acme Ltd|O]."),
    ("European Commission", "The [European Commission|O] met.", "The *[Commission|O] agreed."),
    ("Missouri", "The [Missouri River|L] is long.", "It crosses *[Missouri|L]."),
    ("Acme Ltd", '[Acme Ltd|O] (the "[Supplier|O]") and [Bolt plc|O] (the "[Buyer|O]") agree.',
     "*[The Supplier|O] pays."),
    ("Acme Ltd", '[Acme Ltd|O], a company based in [Leeds|L] (the "Supplier"), agrees.',
     "The *[Supplier|P] pays."),
    ("Bolt plc", '[Bolt plc|O] (the "Company") hires.', "[Acme Ltd|O] agrees.", "*[The Company|O] pays."),
    ("Mumbai", "[Mumbai|L], formerly known as *[Bombay|L], grew."),
    ("Cologne", "[Cologne|L] ([German|X]: *[Köln|L]) is a city."),
    ("France", "[Paris|L] (*[France|L]) is a city."),
    ("Portia", "[Jo Bloggs|P], known as a friend of *[Portia|P], came."),
]  # fmt: skip

ANAPHORS = [
    ("Marie Curie", "[Marie Curie|P] was a chemist.", "[She|P] met [Bronia Dluska|P].",
     "In [1891|D] *[she|P] left."),
    ("Tony Blair", "[Tony Blair|P] said *[he|P] would go."),
    ("Angela Merkel", "[Tony Blair|P] met [Angela Merkel|P].", "*[She|P] spoke."),
    (None, "[Tony Blair|P] met [Gordon Brown|P].", "*[He|P] spoke."),
    (None, "[Tony Blair|P] told [Gordon Brown|P] that *[he|P] would go."),
    (None, "[Tony Blair|P] spoke.", "*[She|P] left."),
    (None, "Rivals praised [Jack Hill|P].", "One of the few to serve under [Jim Lane|P], *[he|P] rose."),
    ("Acme", "[Acme|O] makes traps.", "[Jo Bloggs|P] became *[its|X] head."),
    ("Bolt", "[Acme|O] makes traps.", "[Jo Bloggs|P] founded [Bolt|O] and led *[it|X]."),
    (None, "*[He|P] spoke before [Tony Blair|P]."),
    (None, "[Tony Blair|P] spoke.", "Shares fell.", "Oil rose.", "Rain came.", "*[He|P] left."),
    (None, "[Carl Orff|P] was a composer.", "[His|P] father [Hans Mohr|P] was a baker.",
     "*[He|P] died young."),
    ("Pembury", "[Pembury|L] is a village in [Kent|L].", "The church is old.", "*[It|P] has a school."),
    ("Pembury", "[Pembury|L] is a village in [Kent|L].", "*[The village|L] has a school."),
    (None, "[Pembury|L] is a village in [Kent|L].", "*[The county|L] is large."),
    (None, "[Acme|O] grew.", "*[It|X] is said that prices rose."),
    (None, "[Carl Orff|P] was a composer.", "*[It|X] rained."),
    ("Acme", "Last week, [Acme|O] cut *[its|X] prices."),
    ("Acme", "[Acme|O] is a bank.", "[Jo Bloggs|P] founded *[the company|O]."),
    (None, "[Acme|O] bought [Bolt|O].", "*[The company|O] is based in [Leeds|L]."),
    (None, "The [Labour Party|O] met.", "*[The company|O] fell."),
    (None, "[Acme|O] grew.", "*[They|O] hired."),
]  # fmt: skip


@pytest.mark.parametrize("case", SHORT_FORMS + ANAPHORS, ids=lambda case: " ".join(case[1:]))
def test_a_clear_reference_is_resolved_and_an_unclear_one_is_not(case):
    assert meaning(*case[1:]) == case[0]
