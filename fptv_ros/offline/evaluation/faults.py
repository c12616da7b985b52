"""Scores labelled drives with one thing wrong at a time, under the same settings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tqdm import tqdm

from fptv_ros.common.faults import Cause
from fptv_ros.offline.replay import play
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case, classify, start
from .dataset import LabelledDrive
from .detection import TOLERANCES, Matches
from .metrics import final_answer
from .spoilers import SPOILERS, Spoiler, SpoiltDrive

SURE = 0.8
HEADER = (
    "fault",
    "right",
    "wrong",
    f"wrong above {SURE}",
    "unknown",
    "junctions found",
    "false",
    "at unclear places",
    "blind",
    "main cause",
)


def score_faults(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Run each plain drive with its junction file, and again with none."""
    plain = [item.by_frame() for item in drives[::2]]
    rows = [
        (name, *_row(subject, plain, spoiler))
        for name, spoiler in tqdm(SPOILERS.items(), "faults", disable=None)
    ]
    places = sum(len(item.scored) for item in plain)
    return [Table(f"One fault at a time, at {places} places", HEADER, rows)], []


def _row(subject: Assembly, drives: Sequence[LabelledDrive], spoiler: Spoiler) -> list[object]:
    spoilt = [replace(item, drive=SpoiltDrive(item.drive, spoiler)) for item in drives]
    cases, matches, blind, driven = classify(subject, spoilt), Matches(), Counter[Cause](), 0.0
    for item in spoilt:
        classifier = start(subject, item, None)
        matches.add(item, list(play(classifier, item.drive.events())), TOLERANCES[0])
        for fault, metres in classifier.sampler.blindness.metres.items():
            blind[fault.cause] += metres
        driven += classifier.route.now.distance
    answered = [case for case in cases if final_answer(case)]
    wrong = [case.final for case in answered if case.final and case.final.exits != case.truth]
    return [
        len(answered) - len(wrong),
        len(wrong),
        sum(result.confidence > SURE for result in wrong),
        len(cases) - len(answered),
        f"{len(matches.errors)}/{len(matches.cases)}",
        len(matches.false_alarms),
        matches.unclear,
        f"{blind.total() / max(driven, blind.total(), 1):.0%}",
        blind.most_common(1)[0][0].name.lower().replace("_", " ") if blind else "",
    ]
