"""Scores the junction detector against junction files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fptv_ros.junctions.result import Result
from fptv_ros.offline.replay import play
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case, classify, start
from .dataset import LabelledDrive
from .metrics import accuracy, final_answer, tally

TOLERANCES = (10.0, 5.0)  # metres along the track
UNCLEAR = 15.0  # Detections this near to a place with no class are neither right nor wrong.


@dataclass
class Matches:
    """The outcome at one tolerance. `cases` has one entry for each true junction."""

    cases: list[Case] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    false_alarms: list[Result] = field(default_factory=list)
    unclear: int = 0  # detections at places with no class

    def add(self, item: LabelledDrive, results: Sequence[Result], tolerance: float) -> None:
        """Match one drive's detections with its junctions, nearest pairs first."""
        finals = [r for r in results if r.stage == "final" and r.exits and r.exits.is_junction]
        early = {result.junction: result for result in results if result.stage == "early"}
        found = {r.junction: item.survey.spot_of(r).distance for r in finals}
        junctions = [entry for entry in item.scored if entry.exits and entry.exits.is_junction]
        pairs = sorted(
            (abs(found[r.junction] - item.spots[e.id].distance), e.id, i)
            for e in junctions
            for i, r in enumerate(finals)
        )
        matched: dict[str, Result] = {}
        for gap, name, index in pairs:
            if gap <= tolerance and name not in matched and finals[index] not in matched.values():
                matched[name] = finals[index]
                self.errors.append(gap)
        for entry in junctions:
            final = matched.get(entry.id)
            assert entry.exits
            self.cases.append(
                Case(
                    item.places[entry.id],
                    item.drive.name,
                    entry.exits,
                    final and early.get(final.junction),
                    final,
                )
            )
        unclear = [spot.distance for spot in item.unclear]
        for result in finals:
            if result in matched.values():
                continue
            if any(abs(found[result.junction] - distance) <= UNCLEAR for distance in unclear):
                self.unclear += 1
            else:
                self.false_alarms.append(result)


def score_detector(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Run with no junction file. Mirrored drives are left out, as they repeat the same evidence."""
    plain = drives[::2]
    runs = [(item, list(play(start(subject, item, None), item.drive.events()))) for item in plain]
    kilometres = sum(item.survey.distances[-1] for item in plain) / 1000
    outcomes, rows = [], []
    for tolerance in TOLERANCES:
        matches = Matches()
        for item, results in runs:
            matches.add(item, results, tolerance)
        outcomes.append(matches)
        recall = tally([case.final is not None for case in matches.cases])
        precision = tally([True] * len(matches.errors) + [False] * len(matches.false_alarms))
        median = f"{np.median(matches.errors):.1f} m" if matches.errors else "none"
        rows.append(
            (
                f"{tolerance:g} m",
                recall,
                precision,
                median,
                f"{len(matches.false_alarms) / kilometres:.1f}",
                matches.unclear,
            )
        )
    header = (
        "within",
        "recall",
        "precision",
        "median error",
        "false alarms per km",
        "at unclear places",
    )
    detected = [case for case in outcomes[0].cases if case.final]
    names = {(case.drive, case.place) for case in detected}
    given = [case for case in classify(subject, plain) if (case.drive, case.place) in names]
    classes = [
        ("detected", accuracy(detected, final_answer)),
        ("from the junction file", accuracy(given, final_answer)),
    ]
    tables = [
        Table(f"Detection over {kilometres:.2f} km", header, rows),
        Table("Final class at the detected junctions", ("centre", "accuracy"), classes),
    ]
    return tables, outcomes[0].cases
