"""Score a model, or cross-validate a recipe. Drives are used plain and mirrored.

Examples:
  fptv evaluate --data data --report report.html
  fptv evaluate --data data --suite detector
  fptv evaluate --data data --cross-validate paper
  fptv evaluate --suite simulated --passages 70

"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from fptv_ros.common.files import new_output, refuse_existing
from fptv_ros.junctions.windows import Windows

from .drive_options import load_drive
from .options import (
    add_dataset_options,
    add_pipeline_options,
    load_dataset,
    load_pipeline,
    positive,
    print_table,
)

if TYPE_CHECKING:
    from fptv_ros.offline.evaluation.cases import Case
    from fptv_ros.offline.evaluation.dataset import LabelledDrive
    from fptv_ros.offline.table import Table

SUITES = {
    "places": "classes at labelled junctions (default)",
    "detector": "with no junction file",
    "horizon": "how far ahead junctions are found",
    "faults": "the drives with one thing wrong at a time",
    "motion": "motion from the camera, against withheld poses; needs no junctions",
    "fnet": "F-Net on sliding windows",
    "windows": "a sweep of L1 to L4",
    "cameras": "the drives through other lenses",
    "simulated": "rendered passages; needs no data",
    "simulated-horizon": "the horizon on rendered drives; needs no data",
    "simulated-paper": "train and test paper by the published protocol; needs no data",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--suite",
        choices=SUITES,
        default="places",
        help="; ".join(f"{k}: {v}" for k, v in SUITES.items()),
    )
    what.add_argument(
        "--cross-validate",
        choices=("paper", "roadmap"),
        help="train and test on five 5:2:3 splits; roadmap is fine-tuned",
    )
    parser.add_argument(
        "--passages",
        type=positive(int),
        default=700,
        help="for the simulated suites (default: 700)",
    )
    parser.add_argument("--json", action="store_true", help="print each table as a JSON object")
    parser.add_argument(
        "--report", type=Path, metavar="HTML", help="write a page, with mistakes first"
    )
    add_dataset_options(parser)
    add_pipeline_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from fptv_ros.offline.reports.report import Card, write_report

    if options.report:
        refuse_existing(options.report)
    is_bare = (
        options.suite == "motion" and options.drives and not (options.junctions or options.data)
    )
    drives = (
        []
        if is_bare or options.suite.startswith("simulated")
        else load_dataset(options, trains_paper=options.cross_validate == "paper")
    )
    tables, cases = (
        _cross_validate(options, drives) if options.cross_validate else _score(options, drives)
    )
    for table in tables:
        if options.json:
            print(json.dumps(table._asdict()))
        else:
            print_table(*table)
    if options.report:
        cards = [Card(case.drive, case.truth, case.early, case.final) for case in cases]
        with new_output(options.report) as path:
            write_report(
                path, "fptv evaluate", [item.survey for item in drives[::2]], cards, tables
            )


def _score(
    options: argparse.Namespace, drives: list["LabelledDrive"]
) -> tuple[list["Table"], list["Case"]]:
    from fptv_ros.offline.evaluation import (
        detection,
        faults,
        horizon,
        metrics,
        motion,
        simulated,
        studies,
    )
    from fptv_ros.offline.evaluation.cases import classify

    if options.suite == "simulated-paper":
        from fptv_training.paper.publication import score_at_published_scale

        windows = Windows(*options.windows or ())
        tables, cases = score_at_published_scale(windows, options.work, options.effort)
        return tables, cases
    subject = load_pipeline(options)
    if options.suite == "simulated":
        return simulated.score_simulated(subject, options.passages)
    if options.suite == "simulated-horizon":
        return simulated.score_simulated_horizon(subject, options.passages)
    if options.suite == "motion":
        plain = [item.drive for item in drives[::2]]
        plain = plain or [load_drive(path, options) for path in options.drives]
        return motion.score_motion(subject, plain, drives[::2])
    if options.suite == "places":
        cases = classify(subject, drives)
        return metrics.summary(cases), cases
    suites = {
        "detector": detection.score_detector,
        "horizon": horizon.score_horizon,
        "faults": faults.score_faults,
        "fnet": studies.score_fnet,
        "windows": studies.sweep_windows,
        "cameras": studies.score_cameras,
    }
    return suites[options.suite](subject, drives)


def _cross_validate(
    options: argparse.Namespace, drives: list["LabelledDrive"]
) -> tuple[list["Table"], list["Case"]]:
    from fptv_ros.offline.evaluation.metrics import summary

    if options.cross_validate == "paper":
        from fptv_training.paper.train import cross_validate

        cases = cross_validate(
            drives, Windows(*options.windows or ()), options.work, options.effort
        )
    else:
        from fptv_training.roadmap.fine_tune import cross_validate_fine_tuning

        cases = cross_validate_fine_tuning(
            load_pipeline(options), drives, options.work, options.effort
        )
    return summary(cases), cases
