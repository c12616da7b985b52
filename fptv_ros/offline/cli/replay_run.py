"""The work of `fptv replay`: check everything first, run the drives, then print and write."""

import argparse
import json
import logging
import os
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import refuse_existing

from .drive_options import refuse_shared_files
from .options import discard_printing, print_table
from .replay_job import Job, Outcome

OUTPUTS = ("report", "csv", "geojson", "bag", "video")
HEADER = ("junction", "stage", "frame", "class", "score", "manoeuvre", "note")

log = logging.getLogger(__name__)
log.setLevel(logging.INFO)


def replay_drives(options: argparse.Namespace) -> None:
    """Run the command."""
    outputs = _checked_outputs(options)
    refuse_shared_files(options.drives, options)
    jobs, outcomes = [Job(path, options) for path in options.drives], []
    by_drive = jobs[0].junctions and jobs[0].junctions.kind != "lat,lon"
    if len(jobs) > 1 and by_drive and not options.junctions.is_dir():
        log.warning(
            "%s is applied to every drive; a folder of DRIVE_NAME.csv gives each its own",
            options.junctions,
        )
    with ExitStack() as stack:
        for job, outcome in zip(jobs, _run_all(jobs, options.jobs, stack), strict=True):
            outcomes.append(outcome)
            try:
                _show(job.drive.name, outcome, as_json=options.json)
            except BrokenPipeError:
                if not outputs:
                    raise
                discard_printing()
    if outputs:
        from .replay_outputs import write_outputs

        write_outputs(options, jobs, outcomes)
    for outcome in outcomes:
        if outcome.error:
            raise outcome.error


def _checked_outputs(options: argparse.Namespace) -> list[Path]:
    outputs = [path for name in OUTPUTS if (path := getattr(options, name))]
    for path in outputs:
        refuse_existing(path)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise FptvError("two outputs have the same name")
    if options.horizon and not options.json:
        raise FptvError("--horizon needs --json")
    if len(options.drives) > 1 and (options.bag or options.video):
        raise FptvError("--bag and --video take one drive")
    return outputs


def _run_all(jobs: list[Job], workers: int | None, stack: ExitStack) -> Iterable[Outcome]:
    """Run the drives. Closing `stack` stops them, as a thread left in a network aborts the exit."""
    stop, workers = threading.Event(), min(len(jobs), workers or os.cpu_count() or 1)
    if workers == 1:
        return (job.run(stop) for job in jobs)
    # The heavy steps all release the GIL, and threads spare each drive a new interpreter.
    pool = ThreadPoolExecutor(workers)
    stack.callback(pool.shutdown, cancel_futures=True)
    stack.callback(stop.set)
    return pool.map(lambda job: job.run(stop), jobs)


def _show(name: str, outcome: Outcome, *, as_json: bool) -> None:
    if as_json:
        for line in outcome.lines:
            print(json.dumps({**line, "drive": name}))
    else:
        rows = [
            (
                r.junction,
                r.stage,
                r.frame,
                r.label,
                f"{r.confidence:.2f}",
                r.manoeuvre and r.manoeuvre.label,
                r.reason or "partial" * r.partial,
            )
            for r in outcome.results
        ]
        print_table(name, HEADER, rows)
    sys.stdout.flush()
    for note in outcome.notes:
        log.info("%s", note)
    for warning in outcome.warnings:
        log.warning("%s", warning)
