"""One drive of `fptv replay`, and what came of it."""

import argparse
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from fptv_ros.camera.blindness import Stretch
from fptv_ros.common.errors import DamagedDriveError, FptvError
from fptv_ros.common.events import Odometry
from fptv_ros.common.files import new_output
from fptv_ros.display.debug import DebugView
from fptv_ros.display.emptiness import why_nothing
from fptv_ros.display.findings import describe_findings
from fptv_ros.display.words import describe_sight
from fptv_ros.inference.model import load_model
from fptv_ros.junctions.file import junctions_for
from fptv_ros.junctions.horizon import Horizon
from fptv_ros.junctions.result import Result
from fptv_ros.offline.foresight import with_foresight
from fptv_ros.offline.locating import check_on_drive
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Survey
from fptv_ros.pipeline import Classifier

from .drive_options import load_drive
from .options import describe_dropped, load_pipeline
from .progress import with_progress

Line = dict[str, Any]


@dataclass
class Outcome:
    """What came of one drive."""

    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    blind: list[Stretch] = field(default_factory=list)
    frame_id: str = "odom"
    error: FptvError | None = None


class Job:
    """One drive, opened and checked."""

    def __init__(self, path: Path, options: argparse.Namespace) -> None:
        self._options, self._seen = options, list[Odometry]()
        self.drive = load_drive(path, options, colour=load_model(options.model).needs_colour)
        given = options.junctions
        self.junctions = junctions_for(self.drive.name, given) if given else None
        if self.junctions:
            check_on_drive(self.survey, self.junctions)
        if options.geojson and not len(self.survey.gps):
            raise FptvError(f"{path}: has no GPS, which --geojson needs")

    @cached_property
    def survey(self) -> Survey:
        """The whole drive's poses. Those from the camera are there once it has been run."""
        return Survey(self.drive, self._seen)

    def run(self, stop: threading.Event, say: Callable[[Line], None]) -> Outcome:
        """Classify the drive until `stop` is set. `say` takes each line of `--json` at once."""
        options, outcome = self._options, Outcome()
        classifier = load_pipeline(options).classifier(self.junctions)
        if not self.drive.has_motion and (options.report or options.csv or options.geojson):
            classifier.on_pose = self._seen.append

        def report(found: Horizon | Result) -> None:
            if options.json:
                say({**found.to_json(), "drive": self.drive.name})

        with ExitStack() as stack:
            record = self._watch(classifier, [report] * options.horizon, stack)
            fills_screen = options.json and sys.stdout.isatty()
            whole = self.drive.events() if fills_screen else with_progress(self.drive)
            read = takewhile(lambda _: not stop.is_set(), whole)
            events = stack.enter_context(closing(with_foresight(read, classifier)))
            try:
                for result in play(classifier, events, record):
                    report(result)
                    outcome.results.append(
                        result if options.report else replace(result, view=None, ground_map=None)
                    )
            except DamagedDriveError as error:
                outcome.error = error
        if self._seen:
            self.survey = Survey(self.drive, self._seen)
        self._sum_up(classifier, outcome)
        return outcome

    def _watch(
        self, classifier: Classifier, listeners: list[Callable[[Horizon], None]], stack: ExitStack
    ) -> Callable[[int, list[Result]], None] | None:
        """Send the horizon to its listeners, and return what records the video, if there is one."""
        record = None
        if video := self._options.video:
            from fptv_ros.offline.reports.video import video_recorder

            view, path = DebugView(), stack.enter_context(new_output(video))
            record = stack.enter_context(video_recorder(path, view, classifier))
            listeners = [*listeners, view.look_ahead]

        def tell(horizon: Horizon) -> None:
            for listener in listeners:
                listener(horizon)

        classifier.on_horizon(tell if listeners else None)
        return record

    def _sum_up(self, classifier: Classifier, outcome: Outcome) -> None:
        options, blindness = self._options, classifier.sampler.blindness
        outcome.frame_id = classifier.frame_ids.fixed
        outcome.blind = [*blindness.stretches, *filter(None, [blindness.now])]
        outcome.warnings = describe_dropped(self.drive.name, classifier.dropped)
        outcome.warnings += [
            f"{self.drive.name}: {line}" for line in describe_sight(classifier.sampler)
        ]
        if classifier.findings:
            facts = describe_findings(classifier)
            outcome.notes = [f"{self.drive.name}: {key}: {fact}" for key, fact in facts.items()]
        if not (self.junctions or outcome.results or classifier.recipe.lookout):
            outcome.error = FptvError(
                f"{options.model}: a `paper` model cannot detect junctions; give --junctions"
            )
        elif not outcome.error and (fault := why_nothing(classifier)):
            outcome.error = FptvError(f"{self.drive.name}: {fault}")
