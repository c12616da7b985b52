"""Runs the measurements one after another, and lays them out as tables."""

import multiprocessing
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fptv_ros.offline.drives import open_drive
from fptv_ros.offline.drives.kitti import KITTI_HEIGHT
from fptv_ros.offline.playback.processes import isolate
from fptv_ros.offline.table import Table
from fptv_ros.offline.writers.bag import write_drive

from .replay import ReplayTiming, time_flow_step, time_replay


class Setup(NamedTuple):
    """What to measure."""

    drive: Path
    junctions: Path | None
    models: list[str]
    runtime: str
    threads: int

    def parameters(self, model: str) -> dict[str, object]:
        """Return the node's parameters for one of the models."""
        file = {"junctions": self.junctions} if self.junctions else {}
        return {"model": model, "runtime": self.runtime, "threads": self.threads, **file}


def compare(setup: Setup, live_rate: float | None) -> Iterator[Table]:
    """Yield each table as soon as it is measured."""
    timings = {}
    for model in setup.models:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            timings[model] = pool.submit(
                time_replay, setup.drive, setup.junctions, model, setup.runtime, setup.threads
            ).result()
    first = timings[setup.models[0]]
    yield Table(
        "Machine",
        ("processor", "cores", "runtime"),
        [(_processor(), os.cpu_count(), first.runtime)],
    )
    yield Table(
        "Stages, in ms",
        ("model", "stage", "calls", "p50 / p95 / max", "total"),
        [row for model, t in timings.items() for row in _stages(model, t)],
    )
    rows = [
        (
            model,
            len(t.closing),
            _ms(t.cpu / max(1, len(t.closing))),
            _spread([d for _, d in t.closing.values()]),
            f"{t.peak_mb:.0f}",
        )
        for model, t in timings.items()
    ]
    yield Table(
        "Replay",
        ("model", "passages", "CPU ms per passage", "closing delay ms, p50 / p95 / max", "peak MB"),
        rows,
    )
    whole = [
        (
            f"fptv replay --model {setup.models[0]}, start-up included",
            _ms(_time_command(setup) / first.frames),
        )
    ]
    flow = (
        "the paper's decode, resize and flow alone",
        _ms(time_flow_step(setup.drive, setup.threads)),
    )
    yield Table(f"Wall time over {first.frames} frames", ("what", "ms per frame"), [*whole, flow])
    if live_rate:
        yield _live(setup, timings, live_rate)


def _stages(model: str, timing: ReplayTiming) -> Iterator[tuple[object, ...]]:
    for stage, times in timing.stages.items():
        yield model, stage, len(times), _spread(times), _ms(sum(times))
    yield (
        model,
        "flow, map and the rest",
        "",
        "",
        _ms(max(0.0, timing.cpu - sum(map(sum, timing.stages.values())))),
    )


def _time_command(setup: Setup) -> float:
    options = [f"--{name}={value}" for name, value in setup.parameters(setup.models[0]).items()]
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "fptv_ros", "replay", str(setup.drive), *options],
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def _live(setup: Setup, timings: dict[str, ReplayTiming], rate: float) -> Table:
    from .live import time_floor, time_node  # noqa: PLC0415 (needs ROS)

    isolate()
    with tempfile.TemporaryDirectory() as folder:
        drive, bag = open_drive(setup.drive), setup.drive
        if not hasattr(drive, "storage"):
            write_drive(bag := Path(folder) / "bag", drive.events(), KITTI_HEIGHT)
        measured = {"floor": time_floor(bag, rate)}
        for model, timing in timings.items():
            measured[model] = time_node(bag, setup.parameters(model), timing, rate)
    rows = [
        (
            name,
            f"{t.cpu:.2f}",
            f"{t.cpu / measured['floor'].cpu:.1f}",
            f"{t.peak_mb:.0f}",
            _spread(t.delays),
            _spread(t.horizon_delays),
            t.received,
            t.shed,
        )
        for name, t in measured.items()
    ]
    header = (
        "process",
        "CPU s",
        "times the floor",
        "peak MB",
        "closing delay ms, p50 / p95 / max",
        "horizon delay ms",
        "frames",
        "shed",
    )
    return Table(f"Live, at {rate:g} times the recorded speed", header, rows)


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.2f}"


def _spread(seconds: list[float]) -> str:
    return " / ".join(map(_ms, np.percentile(seconds, [50, 95, 100]))) if seconds else ""


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next(
        (line.partition(": ")[2] for line in lines if line.startswith("model name")),
        platform.machine(),
    )
