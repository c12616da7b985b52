"""What the tests share."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pytest

from fptv_ros import CameraSettings, Exits, Frame, Odometry, Pipeline, Pose, Windows, open_drive
from fptv_ros.camera.lens import Camera
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.file import JunctionFile, read_junctions
from fptv_ros.junctions.recipe import Reading
from fptv_ros.motion.route import Picture
from fptv_ros.offline.cli.main import main
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Survey
from fptv_ros.pipeline import Classifier
from recording import steps_of

ROOT = Path(__file__).resolve().parent.parent
TRUTH = (Exits.LEFT | Exits.STRAIGHT, Exits.LEFT | Exits.RIGHT)
LABELS = [exits.label for exits in TRUTH]
TICK = 100_000_000
NOISE = np.random.default_rng(0).integers(0, 255, (8, 32, 32), np.uint8)


@dataclass
class Good:
    folder: Path
    junctions: Path
    bag: Path
    pipeline: Pipeline

    @cached_property
    def events(self):
        return list(open_drive(self.folder).events())

    @cached_property
    def frames(self):
        return [entry.position[0] for entry in read_junctions(self.junctions).entries]

    @cached_property
    def results(self):
        return self.play(self.events)

    @cached_property
    def steps(self):
        return steps_of(self.events)

    @cached_property
    def survey(self):
        return Survey(open_drive(self.folder))

    def play(self, events):
        return list(play(self.pipeline.classifier(self.junctions), events))

    def replay(self, path):
        return list(self.pipeline.replay(path, self.junctions))

    def changed(self, kind, change):
        """Return the events with `change` applied to those of one kind. None drops the event."""
        events = (change(event) if isinstance(event, kind) else event for event in self.events)
        return [event for event in events if event is not None]


def finals(results):
    return [result for result in results if result.stage == "final"]


def labels(results):
    return [result.label for result in finals(results)]


def assert_same(results, expected, tolerance=1e-4):
    def facts(result):
        return result.junction, result.stage, result.frame, result.label, result.partial

    assert expected
    assert list(map(facts, results)) == list(map(facts, expected))
    for got, wanted in zip(results, expected, strict=True):
        assert got.scores == pytest.approx(wanted.scores, abs=tolerance)


def require(module):
    """Skip where a module is absent, except in CI."""
    return __import__(module) if os.environ.get("CI") else pytest.importorskip(module)


def fptv(capsys, *arguments):
    """Run the command line, and return its status, output and errors."""
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


class Spy:
    """A recipe that notes where each frame that reaches each network was taken."""

    spacing = 1.0
    needs_geometry = False
    lookout = None

    def __init__(self, reads_inside=False):
        self.reads_inside, self.tnet = reads_inside, self
        self.observed, self.readings, self.flow = set(), [], set()

    def prepare(self, image, camera, mount):
        return Picture(image)

    def last_sight(self, windows):
        return windows.l4 if self.reads_inside else -windows.l1

    def observe(self, sample):
        self.observed.add(sample.distance)

    def read(self, samples, place):
        self.readings.append([sample.distance for sample in samples])
        return Reading(np.arange(7) + sum(self.readings[-1]) % 7 + 1)

    def start_fnet(self):
        return self

    def step(self, before, after):
        self.flow |= {before.distance, after.distance}

    def scores(self):
        return np.array([0.1, 0.8, 0.1])

    def fuse(self, layout, manoeuvre):
        return layout


def spy_classifier(kind=None, positions=(), spy=None, windows=None, source="auto"):
    entries = [Entry(f"j{index}", position) for index, position in enumerate(positions)]
    file = JunctionFile(kind, entries) if kind else None
    return Classifier(spy or Spy(), windows or Windows(), CameraSettings(), file, source)


def along(xs, start=0):
    """Return a pose and a frame at 10 Hz for each position on the x axis."""
    events = [Camera.from_fov(32, 32, 80)]
    for number, x in enumerate(xs):
        stamp = start + number * TICK
        events.append(Odometry(stamp, Pose(float(x), 0.0, 0.0)))
        events.append(Frame(stamp, number, partial(NOISE.__getitem__, number % 8)))
    return events


def shifted(sample, dx, dy=0.0):
    return sample._replace(pose=sample.pose._replace(x=sample.pose.x + dx, y=sample.pose.y + dy))


def rtx_builder():
    """Return TensorRT-RTX, whose builder needs no GPU."""
    require("tensorrt_rtx_libs")
    return require("tensorrt_rtx_bindings")
