"""Random facts of a built graph, for a reader to judge: python -m benchmarks.sample_facts OUTPUT"""

import argparse
import json
import random
from pathlib import Path

import pyarrow.dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    facts = pyarrow.dataset.dataset(args.output / "parquet/facts").to_table().sort_by("fact_id").to_pylist()
    for fact in random.Random(args.seed).sample(facts, min(args.count, len(facts))):
        shown = {
            name: fact[name] for name in ("subject", "relation", "object", "best_sentence", "best_doc_id")
        }
        print(json.dumps(shown, ensure_ascii=False))


if __name__ == "__main__":
    main()
