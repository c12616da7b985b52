"""The publication's cross-validation: images and passages are split apart, and then paired."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple, TypeAlias

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, Exits
from fptv_ros.offline.table import Table

from .cases import Case
from .dataset import SPLITS, split_places
from .fusion import fused, mask_effect
from .metrics import (
    accuracy,
    confusion,
    final_answer,
    fnet_answer,
    majority,
    manoeuvre_confusion,
    odometry_answer,
    tally,
    tnet_answer,
)

PUBLISHED_TNET, PUBLISHED_FUSED = 0.37, 0.42


class Split(NamedTuple):
    """The names of the places in each part of one fold."""

    training: list[str]
    validation: list[str]
    test: list[str]


# Trains a network afresh, and returns its scores for each place of the test part.
Learner: TypeAlias = Callable[[Split], Array]


class Fold(NamedTuple):
    """One fold's fused test cases, and the test passages that they share."""

    cases: list[Case]
    passages: list[Case]


def split_by_class(truths: dict[str, Exits], seed: int) -> Split:
    """Split each class 5:2:3, so that every test image has test passages of its own class."""
    classes = [
        split_places({place for place in truths if truths[place] == exits}, seed)
        for exits in CLASSES
    ]
    return Split(*(sorted(set().union(*parts)) for parts in zip(*classes, strict=True)))


def run_folds(
    images: dict[str, Exits], passages: dict[str, Case], tnet: Learner, fnet: Learner
) -> Iterator[Fold]:
    """Fuse each test image with a test passage of its class, taking those in turn."""
    for seed in range(SPLITS):
        driven = split_by_class({place: case.truth for place, case in passages.items()}, seed)
        motions = dict(zip(driven.test, fnet(driven), strict=True))
        turns = {
            exits: cycle([place for place in motions if passages[place].truth == exits])
            for exits in CLASSES
        }
        seen, cases, used = split_by_class(images, seed), [], {}
        for place, layout in zip(seen.test, tnet(seen), strict=True):
            partner = next(turns[images[place]])
            used[partner] = fused(_unpictured(passages[partner]), layout, motions[partner])
            cases.append(replace(used[partner], place=place, drive=place))
        yield Fold(cases, list(used.values()))


def fold_tables(folds: Sequence[Fold]) -> list[Table]:
    """Return the pooled accuracies beside the published ones, and what explains them."""
    cases = [case for fold in folds for case in fold.cases]
    passages = [case for fold in folds for case in fold.passages]
    places, driven = (len({case.place for case in group}) for group in (cases, passages))
    name, answer = majority(cases)
    pooled = [
        (name, accuracy(cases, answer), ""),
        ("T-Net", accuracy(cases, tnet_answer), PUBLISHED_TNET),
        ("F-Net, of three manoeuvres", tally(_steered(passages), driven), ""),
        ("fused", accuracy(cases, final_answer), PUBLISHED_FUSED),
    ]
    each = [
        (
            number,
            accuracy(fold.cases, tnet_answer),
            tally(_steered(fold.passages)),
            accuracy(fold.cases, final_answer),
        )
        for number, fold in enumerate(folds, 1)
    ]
    title = f"Simulated: {places} images and {driven} passages, with 95% intervals over them"
    return [
        Table(title, ("method", "simulated", "published, on KITTI"), pooled),
        Table("Each fold", ("fold", "T-Net", "F-Net", "fused"), each),
        mask_effect(cases),
        confusion("T-Net", [(case.truth, tnet_answer(case)) for case in cases], CLASSES),
        confusion("fused", [(case.truth, final_answer(case)) for case in cases], CLASSES),
        manoeuvre_confusion(passages),
    ]


def _unpictured(case: Case) -> Case:
    """Drop a passage's own approach, which is not the image that T-Net is to score."""
    return replace(case, final=case.final and replace(case.final, view=None))


def _steered(passages: Sequence[Case]) -> list[bool]:
    return [fnet_answer(case) == odometry_answer(case) for case in passages]
