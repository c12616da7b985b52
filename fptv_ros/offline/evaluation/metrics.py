"""Counts, intervals, confusion matrices and calibration, as tables."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits
from fptv_ros.junctions.result import Result
from fptv_ros.offline.table import Table

from .cases import Case

BINS = 10


def wilson(share: float, count: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share among `count` independent trials."""
    spread = 1.96**2 / count
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return max(0.0, (share + spread / 2 - half) / (1 + spread)), (share + spread / 2 + half) / (
        1 + spread
    )


def tally(hits: Sequence[bool], independent: int | None = None) -> str:
    """Give a share with its count and interval. Twins and repeats add no independent trials."""
    if not hits:
        return "none"
    share = sum(hits) / len(hits)
    low, high = wilson(share, independent or len(hits))
    return f"{share:.2f} ({sum(hits)}/{len(hits)}) [{low:.2f}, {high:.2f}]"


def accuracy(cases: Sequence[Case], answer: Callable[[Case], Exits | None]) -> str:
    """Tally the right answers, with an interval over places."""
    return tally(
        [answer(case) == case.truth for case in cases], len({case.place for case in cases})
    )


def early_answer(case: Case) -> Exits | None:
    """Return the class given on the approach."""
    return case.early.exits if case.early else None


def final_answer(case: Case) -> Exits | None:
    """Return the fused class."""
    return case.final.exits if case.final else None


def tnet_answer(case: Case) -> Exits | None:
    """Return T-Net's class at the end of the passage, before fusion."""
    return CLASSES[int(np.argmax(case.final.tnet))] if case.final and case.final.tnet else None


def odometry_answer(case: Case) -> Exits | None:
    """Return the manoeuvre by odometry, which as a class is the one exit driven."""
    return Exits.of_turn(case.final.turn) if case.final else None


def fnet_answer(case: Case) -> Exits | None:
    """Return the manoeuvre by F-Net."""
    return case.final.manoeuvre if case.final else None


def summary(cases: Sequence[Case]) -> list[Table]:
    """Return the accuracy of each network and baseline, and the confusion matrices."""
    methods: dict[str, Callable[[Case], Exits | None]] = {
        **dict([majority(cases)]),
        "odometry alone": odometry_answer,
        "F-Net alone": fnet_answer,
        "T-Net alone": tnet_answer,
        "early": early_answer,
        "final (fused)": final_answer,
    }
    shaped = [case for case in cases if case.truth != Exits.STRAIGHT]
    rows = [
        (name, accuracy(cases, answer), accuracy(shaped, answer))
        for name, answer in methods.items()
    ]
    title = (
        f"Accuracy on {len({case.place for case in cases})} places, with 95% intervals over places"
    )
    tables = [Table(title, ("method", "all", "without straight stretches"), rows)]
    for name in ("T-Net alone", "early", "final (fused)"):
        tables.append(
            confusion(name, [(case.truth, methods[name](case)) for case in cases], CLASSES)
        )
    return [*tables, manoeuvre_confusion(cases)]


def majority(cases: Sequence[Case]) -> tuple[str, Callable[[Case], Exits | None]]:
    """Return the name and the answer of the baseline that always gives the commonest class."""
    commonest = Counter(case.truth for case in cases).most_common(1)[0][0]
    return f"majority class ({commonest.label})", lambda _: commonest


def manoeuvre_confusion(cases: Sequence[Case]) -> Table:
    """Count F-Net's manoeuvres against odometry's."""
    driven = [(truth, fnet_answer(case)) for case in cases if (truth := odometry_answer(case))]
    return confusion("F-Net's manoeuvre against odometry", driven, MANOEUVRES)


def confusion(
    name: str, pairs: Sequence[tuple[Exits, Exits | None]], classes: Sequence[Exits]
) -> Table:
    """Count (truth, answer) pairs."""
    counts = Counter(pairs)
    initials = ["".join(word[0] for word in exits.label.upper().split("_")) for exits in classes]
    rows = [
        [truth.label, *(counts[truth, answer] for answer in (*classes, None))] for truth in classes
    ]
    return Table(f"Confusion: {name}", ("truth \\ answer", *initials, "unknown"), rows)


def _outcomes(pairs: Sequence[tuple[Exits, Result | None]]) -> list[tuple[float, bool]]:
    return [(r.confidence, r.exits == truth) for truth, r in pairs if r and r.scores]


def _binned(outcomes: Sequence[tuple[float, bool]]) -> Array:
    table = np.array(outcomes, float).reshape(-1, 2)
    bins = np.minimum(table[:, 0] * BINS, BINS - 1).astype(int)
    rows = [(*table[bins == b].mean(0), (bins == b).sum()) for b in np.unique(bins)]
    return np.array(rows).reshape(-1, 3)


def reliability(pairs: Sequence[tuple[Exits, Result | None]]) -> Array:
    """Return the mean confidence, the accuracy and the count of each confidence bin in use."""
    return _binned(_outcomes(pairs))


def expected_error(outcomes: Sequence[tuple[float, bool]]) -> float:
    """Return the expected calibration error of probabilities, each with whether it held."""
    said, held, count = _binned(outcomes).T
    return float(np.average(np.abs(said - held), weights=count)) if len(count) else math.nan


def calibration_error(pairs: Sequence[tuple[Exits, Result | None]]) -> float:
    """Return the expected calibration error of results' best classes."""
    return expected_error(_outcomes(pairs))
