"""Train the shipped contact model, on simulation alone: `python -m leadline.evaluation.train_contacts`.

Each stage learns from the cases that those before it were unsure of.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from leadline.contacts.merging import evidence, merge
from leadline.contacts.model import SHIPPED, ContactModel, Perceptron, Stage, save_model
from leadline.contacts.search import Search
from leadline.evaluation.contact_examples import Examples, gather_examples
from leadline.evaluation.contact_practice import VALIDATION, practice_scene
from leadline.evaluation.contact_scores import score, together
from leadline.learning.few_cases import fit_classes, fit_numbers
from leadline.learning.selection import fit_betas, select_features
from leadline.sidescan.preparation import prepare

log = logging.getLogger("leadline")

#: The paper's perceptron.
SELECTED, HIDDEN = 30, 11
LEVEL = 0.998
WIDE, PASSES = (128, 32), 12


def fit_stage(examples: Examples, last: bool) -> Stage:
    """The last stage has only the hardest cases, and reads the whole bank."""
    held_back = np.arange(len(examples.labels)) >= 0.88 * len(examples.labels)
    shown, fresh = examples[~held_back], examples[held_back]
    columns = list(range(len(examples.names))) if last else select_features(shown.features, shown.labels, SELECTED)
    # The beta fits, on cases that the network has not seen, take this emphasis out again.
    emphasis = np.minimum(shown.weights, 3) * np.where(shown.labels, 1 if last else 4, 1)
    network = fit_classes(shown.features[:, columns], shown.labels, emphasis, WIDE if last else [HIDDEN], PASSES)
    perceptron = Perceptron(tuple(examples.names[column] for column in columns), network)
    return Stage(perceptron, fit_betas(perceptron.activations(fresh.bank), fresh.labels, fresh.weights))


def fit_stages(examples: Examples, count: int = 3) -> tuple[Stage, ...]:
    stages = []
    for number in range(count):
        log.info("stage %d: %d candidates, %d of objects", number + 1, len(examples.labels), examples.labels.sum())
        stages.append(fit_stage(examples, last=number == count - 1))
        examples = examples[stages[-1].confidence(examples.bank) > 1 - LEVEL]
    return tuple(stages)


def fit_sizer(examples: Examples) -> Perceptron:
    objects = examples[examples.labels == 1]
    return Perceptron(examples.names, fit_numbers(objects.features, objects.sizes, objects.weights, WIDE, 60))
