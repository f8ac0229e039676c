import pytest
import torch

from kg_model.spans import best_spans, pairs_within_rows


@pytest.mark.parametrize("rows", [[], [3], [0, 0, 0, 2, 5, 5]])
def test_pairs_are_all_those_within_a_row(rows):
    left, right = pairs_within_rows(torch.tensor(rows, dtype=torch.long))
    expected = [(i, j) for i, a in enumerate(rows) for j, b in enumerate(rows) if a == b and i != j]
    assert list(zip(left.tolist(), right.tolist(), strict=True)) == expected


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_decoding_equals_a_plain_loop(seed, nested):
    logits = torch.randn(3, 12, 12, generator=torch.Generator().manual_seed(seed)) - 1.7
    logits = logits.masked_fill(torch.ones(12, 12).tril(-1).bool(), -1e4)
    candidates = [tuple(cell) for cell in (logits > 0).nonzero().tolist()]

    def clash(a, b):
        first, second = set(range(a[1], a[2] + 1)), set(range(b[1], b[2] + 1))
        return a[0] == b[0] and first & second and not (nested and (first <= second or second <= first))

    expected = {a for a in candidates if not any(clash(a, b) and logits[b] > logits[a] for b in candidates)}
    spans, probabilities = best_spans(logits, 0.5, nested)
    assert set(zip(*(field.tolist() for field in spans), strict=True)) == expected
    assert torch.allclose(probabilities, logits[spans].sigmoid())
