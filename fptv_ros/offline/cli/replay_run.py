"""The work of `fptv replay`: check everything first, run the drives, print, and write."""

import argparse
import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import refuse_existing
from fptv_ros.junctions.result import Result

from .drive_options import refuse_shared_files
from .options import discard_printing, print_table
from .replay_job import Job, Line, Outcome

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

    def say(line: Line) -> None:
        with _printing(is_all=not outputs):
            print(json.dumps(line))

    with ExitStack() as stack:
        for job, outcome in zip(jobs, _run_all(jobs, options.jobs, say, stack), strict=True):
            outcomes.append(outcome)
            if not options.json:
                with _printing(is_all=not outputs):
                    print_table(job.drive.name, HEADER, map(_row, outcome.results))
            for note in outcome.notes:
                log.info("%s", note)
            for warning in outcome.warnings:
                log.warning("%s", warning)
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


def _run_all(
    jobs: list[Job], workers: int | None, say: Callable[[Line], None], stack: ExitStack
) -> Iterator[Outcome]:
    """Run the drives. Closing `stack` stops them, as a thread left in a network aborts the exit."""
    stop, workers = threading.Event(), min(len(jobs), workers or os.cpu_count() or 1)
    if workers == 1:
        yield from (job.run(stop, say) for job in jobs)
        return
    # The heavy steps all release the GIL, and threads spare each drive a new interpreter.
    pool, held = ThreadPoolExecutor(workers), [list[Line]() for _ in jobs]
    stack.callback(pool.shutdown, cancel_futures=True)
    stack.callback(stop.set)
    outcomes = pool.map(lambda job, lines: job.run(stop, lines.append), jobs, held)
    for outcome, lines in zip(outcomes, held, strict=True):
        for line in lines:
            say(line)
        lines.clear()
        yield outcome


@contextmanager
def _printing(*, is_all: bool) -> Iterator[None]:
    """Flush what is printed. A reader that has gone ends the run, if printing `is_all` it does."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        if is_all:
            raise
        discard_printing()


def _row(result: Result) -> tuple[object, ...]:
    return (
        result.junction,
        result.stage,
        result.frame,
        result.label,
        f"{result.confidence:.2f}",
        result.manoeuvre and result.manoeuvre.label,
        result.reason or "partial" * result.partial,
    )
