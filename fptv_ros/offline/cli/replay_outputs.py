"""The files that `fptv replay` can write."""

import argparse
from collections.abc import Iterator

from fptv_ros.common.files import new_output
from fptv_ros.offline.evaluation.cases import Case
from fptv_ros.offline.evaluation.metrics import summary
from fptv_ros.offline.reports.exports import Run, write_csv, write_geojson
from fptv_ros.offline.reports.report import Card, write_report
from fptv_ros.offline.writers.bag import write_results

from .replay_job import Job, Outcome


def write_outputs(options: argparse.Namespace, jobs: list[Job], outcomes: list[Outcome]) -> None:
    """Write whichever files the options ask for."""
    runs = [Run(job.survey, outcome.results) for job, outcome in zip(jobs, outcomes, strict=True)]
    for target, write in ((options.csv, write_csv), (options.geojson, write_geojson)):
        if target:
            with new_output(target) as path:
                write(path, runs)
    if options.bag:
        write_results(options.bag, outcomes[0].results, outcomes[0].frame_id)
    if options.report:
        cards = [card for job, run in zip(jobs, runs, strict=True) for card in _cards(job, run)]
        cases = [
            Case(f"{c.drive}/{c.final.junction}", c.drive, c.truth, c.early, c.final)
            for c in cards
            if c.truth and c.final
        ]
        with new_output(options.report) as path:
            write_report(
                path,
                "fptv replay",
                [run.survey for run in runs],
                cards,
                summary(cases) if cases else [],
                {run.survey.name: o.blind for run, o in zip(runs, outcomes, strict=True)},
                [warning for outcome in outcomes for warning in outcome.warnings],
            )


def _cards(job: Job, run: Run) -> Iterator[Card]:
    truths = {entry.id: entry.exits for entry in job.junctions.entries} if job.junctions else {}
    early = {}
    for result in run.results:
        if result.stage == "early":
            early[result.junction] = result
        else:
            yield Card(
                run.survey.name, truths.get(result.junction), early.get(result.junction), result
            )
