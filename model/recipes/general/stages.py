"""What the student and its teacher train on, stage by stage."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kg_model import Extractor
from kg_model.records import Example
from kg_model.training.trainer import TrainingSettings
from recipes.general import partial_sets
from recipes.general.corpora import Corpora
from recipes.general.finishing import calibrate
from recipes.general.implications import Implications
from recipes.general.self_labelling import completed, wikipedia_prose
from recipes.general.variations import NameSwapper, joined_clauses
from recipes.general.written import example_of, read_lines


@dataclass(frozen=True)
class Stage:
    examples: Callable[[Corpora, Path], list[Example]]  # of the data, and the folder of earlier stages
    settings: TrainingSettings
    after: str | None = None  # the stage whose weights it starts from


def _docred(corpora: Corpora, work: Path) -> list[Example]:
    return corpora.docred + 2 * corpora.redocred


def _mixed(corpora: Corpora, work: Path) -> list[Example]:
    """Every labelled set, each as far as its labels go."""
    return [
        *_mostly_with_facts(corpora.docred),
        *3 * corpora.redocred,
        *_partial(corpora),
        *_written(corpora, copies=4, seed=1),
    ]


def _distilled(corpora: Corpora, work: Path) -> list[Example]:
    """The teacher and the student so far complete the partial sets together, and label plain prose."""
    filled = _filled(_open_examples(corpora), corpora, [work / "teacher", work / "mixed"])
    return [*2 * filled, *5 * corpora.redocred, *_written(corpora, copies=6, seed=2)]


def _polished(corpora: Corpora, work: Path) -> list[Example]:
    """The student relabels for itself, with stress on countries that merely stand near a name."""
    filled = _filled(_open_examples(corpora), corpora, [work / "distilled"])
    countries = _written(corpora, copies=5, seed=4, files="countries_*")
    return [*filled, *5 * corpora.redocred, *_written(corpora, copies=3, seed=3), *countries]


def _open_examples(corpora: Corpora) -> list[Example]:
    prose = corpora.trainable(list(wikipedia_prose(corpora.folder)))
    return [*_mostly_with_facts(corpora.docred, 0.6), *_partial(corpora), *prose]


def _filled(examples: list[Example], corpora: Corpora, models: list[Path]) -> list[Example]:
    teachers = []
    for model in models:
        calibrated = model.with_name(f"{model.name}-calibrated")
        calibrate(model, corpora.dev, calibrated)
        teachers.append(Extractor.load(calibrated))
    return list(map(Implications(corpora.redocred), completed(examples, teachers)))


def _partial(corpora: Corpora) -> list[Example]:
    readers = partial_sets.fewrel, partial_sets.knowledgenet, partial_sets.core, partial_sets.fire
    return corpora.trainable([example for read in readers for example in read(corpora.folder)])


def _written(corpora: Corpora, copies: int, seed: int, files: str = "*") -> list[Example]:
    """Each sentence once as written, then with other names; and joined clauses."""
    lines = read_lines(files=files)
    swap = NameSwapper(read_lines(), corpora.docred + corpora.redocred, seed)
    varied = [*lines * (copies - 1), *joined_clauses(lines, len(lines) * copies // 10, seed)]
    return [example_of(line) for line in (*lines, *map(swap, varied))]


def _mostly_with_facts(examples: list[Example], others: float = 0.4) -> list[Example]:
    generator = random.Random(0)
    return [example for example in examples if example.facts or generator.random() < others]


def _settings(epochs: int, encoder_rate: float, head_rate: float, seed: int = 0) -> TrainingSettings:
    return TrainingSettings(epochs, 768, encoder_rate, head_rate, evaluations=2, seed=seed)


STAGES = {
    "first": Stage(_docred, _settings(2, 2e-4, 1.5e-3)),
    "mixed": Stage(_mixed, _settings(1, 2e-4, 1e-3), after="first"),
    "teacher-first": Stage(_docred, _settings(1, 2e-4, 1.5e-3)),
    "teacher": Stage(_mixed, _settings(1, 1.5e-4, 1e-3), after="teacher-first"),
    "distilled": Stage(_distilled, _settings(1, 2e-4, 1e-3, seed=1), after="mixed"),
    "polished": Stage(_polished, _settings(1, 1.2e-4, 6e-4, seed=2), after="distilled"),
}
