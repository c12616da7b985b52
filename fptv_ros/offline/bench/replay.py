"""Times one replay, stage by stage. Each run has a process of its own, for its peak memory."""

import resource
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from fptv_ros.camera.lens import to_grey
from fptv_ros.common.events import Frame
from fptv_ros.inference.runtimes.base import Network, Runtime
from fptv_ros.junctions.recipe import Recipe
from fptv_ros.offline.drives import open_drive
from fptv_ros.paper.recipe import F_SIZE, farneback
from fptv_ros.pipeline import Assembly

FLOW_FRAMES = 100


@dataclass
class ReplayTiming:
    """Times in seconds. `closing` gives, by junction, the stamp that closed it and the delay."""

    runtime: str
    frames: int
    cpu: float
    peak_mb: float
    stages: dict[str, list[float]]
    closing: dict[str, tuple[int, float]]
    used: set[int]  # the stamps of the frames that were sampled


class _Stopwatch:
    """Wraps functions, and a runtime's networks, to note how long each call takes."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.stages: dict[str, list[float]] = defaultdict(list)

    @property
    def description(self) -> str:
        return self._runtime.description

    def load(self, path: Path) -> Network:
        return self.wrap(path.stem, self._runtime.load(path))

    def wrap(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start = time.perf_counter()
            value = function(*arguments)
            self.stages[stage].append(time.perf_counter() - start)
            return value

        return timed


class _TimedAssembly(Assembly):
    def _load(self, runtime: Runtime) -> Recipe:
        self.watch = _Stopwatch(runtime)
        recipe = super()._load(self.watch)
        recipe.prepare = self.watch.wrap("prepare", recipe.prepare)  # type: ignore[method-assign]
        return recipe


def time_replay(
    drive: Path, junctions: Path | None, model_name: str, runtime: str, threads: int
) -> ReplayTiming:
    """Replay a drive. Loading the model is not counted."""
    assembly = _TimedAssembly(model_name, runtime=runtime, threads=threads)
    watch, classifier = assembly.watch, assembly.classifier(junctions)
    frames, closing, used, cpu = 0, {}, set[int](), time.process_time()
    for event in open_drive(drive, colour=assembly.model.needs_colour).events():
        if not isinstance(event, Frame) or event.load is None:
            classifier.push(event)
            continue
        frames, start = frames + 1, time.perf_counter()
        for result in classifier.push(event._replace(load=watch.wrap("decode", event.load))):
            if result.stage == "final":
                closing[result.junction] = event.stamp, time.perf_counter() - start
        used.update(sample.stamp for sample in classifier.route.samples[-1:])
    cpu = time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return ReplayTiming(assembly.runtime, frames, cpu, peak, dict(watch.stages), closing, used)


def time_flow_step(drive: Path, threads: int) -> float:
    """Return the seconds per frame of the paper's decode, resize and Farneback flow alone."""
    cv2.setNumThreads(threads)
    events = open_drive(drive).events()
    loads = [event.load for event in events if isinstance(event, Frame) and event.load][
        :FLOW_FRAMES
    ]
    start, previous = time.perf_counter(), None
    for load in loads:
        grey = cv2.resize(to_grey(load()), (F_SIZE, F_SIZE), interpolation=cv2.INTER_AREA)
        farneback(grey if previous is None else previous, grey)
        previous = grey
    return (time.perf_counter() - start) / len(loads)
