"""Loops a drive into the real node with random faults, and checks results and memory."""

import math
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from tqdm import tqdm

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND, Frame, Odometry
from fptv_ros.junctions.file import read_junctions
from fptv_ros.junctions.sources.accountable import Astray
from fptv_ros.offline.drives import open_drive
from fptv_ros.offline.locating import locate
from fptv_ros.offline.playback.listener import RESULTS, Listener
from fptv_ros.offline.playback.processes import isolate, node_command, running
from fptv_ros.offline.playback.publisher import EventPublisher
from fptv_ros.offline.playback.stamping import write_stamps
from fptv_ros.offline.playback.tool_node import ros_node
from fptv_ros.offline.survey import Survey
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Event

from .comparison import Setup

FAULTS = (
    "lost frames",
    "black frames",
    "frozen frames",
    "tiny frames",
    "NaN poses",
    "lost poses",
    "an outlier",
    "a jump",
)
FAULT_RATE = 0.004  # for each event
FAULT_LENGTH = SECOND
WATCHED = (*RESULTS, "output/horizon", "output/exits", "output/road")
WARM_UP = 0.2  # of the run
MAX_GROWTH = 0.05


def soak(setup: Setup, kilometres: float, rate: float) -> Iterator[Table]:
    """Yield the figures, and then raise if a result was lost or repeated, or memory grew."""
    junctions = read_junctions(setup.junctions) if setup.junctions else None
    if junctions is None or junctions.kind != "frame":
        raise FptvError("--soak needs --junctions with frames, to know which results are due")
    drive = open_drive(setup.drive)
    survey, events = Survey(drive), list(drive.events())
    laps = max(2, math.ceil(kilometres * 1000 / survey.distances[-1]))
    spots = locate(survey, junctions)
    # Lost frames shift the node's frame count, so it is given stamps.
    due = {
        name: spot for name, spot in spots.items() if 20 < spot.distance < survey.distances[-1] - 20
    }
    rng, faults, memory = np.random.default_rng(0), Counter[str](), []
    horizons = 0
    isolate()
    with tempfile.TemporaryDirectory() as folder, ros_node("fptv_soak") as observer:
        file = write_stamps(due, Path(folder))
        parameters = {**setup.parameters(setup.models[0]), "junctions": file}
        with running([*node_command({}, parameters), "--log-level", "error"]) as node:
            listener, publisher = Listener(observer, WATCHED), EventPublisher(observer)
            listener.spin_until(lambda: listener.connected and publisher.matched, "the node")
            for _ in tqdm(range(laps), "laps", disable=None):
                start = time.monotonic()
                for event in _with_faults(events, rng, faults):
                    publisher.publish(event)
                    if isinstance(event, Odometry):
                        moment = start + (event.stamp - survey.stamps[0]) / SECOND / rate
                        listener.spin_for(max(moment - time.monotonic(), 1e-4))
                horizons += len(listener.heard["output/horizon"])
                for name in WATCHED[len(RESULTS) :]:
                    listener.heard[name].clear()
                memory.append(psutil.Process(node.pid).memory_info().rss / 2**20)
            listener.spin_until(lambda: listener.drained, "the last results")
    counts = Counter(message.id for message in listener.heard["output/junction"])
    lost, repeated = (sum(max(0, sign * (laps - counts[name])) for name in due) for sign in (1, -1))
    in_gaps = int(listener.values.get(f"dropped: {Astray.IN_GAP()}", 0))
    settled = memory[int(WARM_UP * laps) :]
    growth = max(settled) / settled[0] - 1
    figures = {
        "driven": f"{laps * survey.distances[-1] / 1000:.1f} km in {laps} laps",
        "faults": ", ".join(f"{count} {kind}" for kind, count in faults.items()),
        "final results": f"{counts.total()} of {laps * len(due)}; {lost} lost, {repeated} repeated",
        "passed with no odometry": str(in_gaps),
        "horizons": str(horizons),
        "frames shed": listener.values["frames shed"],
        "classifier restarts": listener.values["restarts"],
        "memory after warm-up": f"{settled[0]:.0f} MB, then at most {growth:+.1%}",
    }
    yield Table("Soak", ("what", "figure"), list(figures.items()))
    if (
        lost > in_gaps
        or repeated
        or growth > MAX_GROWTH
        or node.returncode
        or figures["classifier restarts"] != "0"
    ):
        raise FptvError("the soak run failed")


def _with_faults(
    events: list[Event], rng: np.random.Generator, counts: Counter[str]
) -> Iterator[Event]:
    fault, until, shift, still = "", 0, 0.0, None
    for event in events:
        if not isinstance(event, Frame | Odometry):
            yield event
            continue
        if event.stamp > until:
            fault = FAULTS[rng.integers(len(FAULTS))] if rng.random() < FAULT_RATE else ""
            if fault:
                counts[fault] += 1
                until, shift = event.stamp + FAULT_LENGTH, shift + 50 * (fault == "a jump")
        if isinstance(event, Frame):
            loads = {
                "lost frames": None,
                "black frames": lambda: np.zeros((376, 1241), np.uint8),
                "tiny frames": lambda: np.zeros((2, 2), np.uint8),
                "frozen frames": still,
            }
            still = still if fault == "frozen frames" else event.load
            yield event._replace(load=loads.get(fault, event.load))
        elif fault != "lost poses":
            error = {"NaN poses": math.nan, "an outlier": 500.0}.get(fault, 0.0)
            fault = "" if fault == "an outlier" else fault
            yield event._replace(pose=event.pose._replace(x=event.pose.x + shift + error))
