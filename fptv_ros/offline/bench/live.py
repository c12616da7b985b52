"""Measures the live node, and the floor, from another process."""

import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from fptv_ros.messages.to_events import stamp_of
from fptv_ros.offline.drives.bag import BagDrive
from fptv_ros.offline.playback.listener import RESULTS, Listener
from fptv_ros.offline.playback.processes import node_command, player_command, running
from fptv_ros.offline.playback.tool_node import ros_node
from fptv_ros.ros.topics import INPUTS, message_class

from .replay import ReplayTiming

HORIZON = "output/horizon"


@dataclass
class LiveTiming:
    """CPU seconds while the bag played, and seconds from each closing frame to its result."""

    cpu: float
    peak_mb: float
    delays: list[float] = field(default_factory=list)
    horizon_delays: list[float] = field(default_factory=list)  # of the frames that were sampled
    received: str = ""
    shed: str = ""


def time_floor(bag: Path, rate: float) -> LiveTiming:
    """Play a bag into a bare subscriber."""
    name, topic = next(iter(BagDrive(bag).inputs.items()))
    with running(
        [sys.executable, "-m", "fptv_ros.offline.bench.floor", name, topic], stdout=subprocess.PIPE
    ) as floor:
        assert floor.stdout
        floor.stdout.readline()
        before = _cpu(floor.pid)
        subprocess.run(
            player_command(bag, {name: topic}, rate), check=True, stderr=subprocess.DEVNULL
        )
        return LiveTiming(_cpu(floor.pid) - before, _peak_mb(floor.pid))


def time_node(
    bag: Path, parameters: Mapping[str, object], replayed: ReplayTiming, rate: float
) -> LiveTiming:
    """Play a bag into the node. Its replay says which frames were sampled, and closed a window."""
    inputs = BagDrive(bag).inputs
    closing = {junction: stamp for junction, (stamp, _) in replayed.closing.items()}
    # The player sends each of these just before its frame, so no delay is shortened.
    pacer = next(name for name in ("odometry", "camera_info", *inputs) if name in inputs)
    sent: dict[int, float] = {}
    with (
        ros_node("fptv_bench") as observer,
        running([*node_command(inputs, parameters), "--log-level", "error"]) as node,
    ):
        listener = Listener(observer, (*RESULTS, HORIZON))
        listener.spin_until(lambda: listener.connected, "the node")
        observer.create_subscription(
            message_class(INPUTS[pacer].msgtype),
            inputs[pacer],
            lambda message: sent.setdefault(stamp_of(message), time.monotonic()),
            100,
        )
        before = _cpu(node.pid)
        with running(player_command(bag, inputs, rate), stderr=subprocess.DEVNULL) as player:
            listener.spin_until(lambda: player.poll() is not None, "the bag's end", timeout=86_400)
        listener.spin_until(lambda: listener.values["backlog"] == "0", "the backlog")
        cpu = _cpu(node.pid) - before
        listener.spin_until(lambda: listener.drained, "the last results")
        results = zip(
            listener.heard["output/junction"], listener.times["output/junction"], strict=True
        )
        delays = [
            at - sent[closing[message.id]]
            for message, at in results
            if closing.get(message.id) in sent
        ]
        horizons = zip(map(stamp_of, listener.heard[HORIZON]), listener.times[HORIZON], strict=True)
        timed = replayed.used & sent.keys()
        return LiveTiming(
            cpu,
            _peak_mb(node.pid),
            delays,
            [at - sent[stamp] for stamp, at in horizons if stamp in timed],
            listener.values["frames received"],
            listener.values["frames shed"],
        )


def _cpu(pid: int) -> float:
    return float(sum(psutil.Process(pid).cpu_times()[:2]))


def _peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
