"""Our official macro-F1 beside the results that come with SemEval's own scorer."""

import argparse
import re
import sys
from pathlib import Path

from kg_model.datasets.files import read_text
from kg_model.evaluation.semeval import OTHER, official_macro_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    folder = parser.parse_args().data / "semeval2010_task8/scorer"
    agreed = []
    for path in sorted(folder.glob("result_scores*")):
        key, answers = (
            dict(
                line.split()
                for line in read_text(folder / path.name.replace("result_scores", name)).splitlines()
            )
            for name in ("answer_key", "proposed_answer")
        )
        ours = f"{100 * official_macro_f1(list(key.values()), [answers.get(n, OTHER) for n in key]):.2f}"
        (theirs,) = re.findall(r"official score.*F1 = *([\d.]+)%", read_text(path))
        print(f"{path.name}: theirs {theirs}, ours {ours}")
        agreed.append(ours == theirs)
    if not agreed or not all(agreed):
        sys.exit(f"error: {folder}: {'the scores differ' if agreed else 'holds no results'}")


if __name__ == "__main__":
    main()
