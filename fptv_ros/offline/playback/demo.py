"""`make demo`: plays a simulated drive into the real node, and prints what a subscriber hears."""

import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from fptv_ros.junctions.exits import CLASSES
from fptv_ros.offline.drives.bag import BagDrive
from fptv_ros.offline.sim.drive import SimulatedDrive
from fptv_ros.offline.writers.bag import write_drive

from .listener import Listener
from .processes import isolate, node_command, player_command, running
from .tool_node import ros_node

SEED = 0
RATE = 4.0


def main() -> int:
    """Return 0 if the node reported any junction. It is told nothing of where they are."""
    drive = SimulatedDrive(SEED, CLASSES)
    junctions = {site.metre: site.exits for site in drive.sites if site.exits.is_junction}
    _say(f"Simulating a drive past {len(junctions)} junctions, two bends and a straight stretch.")
    isolate()
    with tempfile.TemporaryDirectory() as folder, ros_node("demo_subscriber") as subscriber:
        bag = Path(folder) / "bag"
        write_drive(bag, drive.events(), drive.mount.height)
        inputs, listener = BagDrive(bag).inputs, Listener(subscriber)
        _say(f"Playing its bag into the node at {RATE:g}x, with no map.\n")
        with running([*node_command(inputs, {"use_sim_time": "true"}), "--log-level", "error"]):
            listener.spin_until(lambda: listener.connected, "the node")
            with running(player_command(bag, inputs, RATE), stderr=subprocess.DEVNULL):
                _say(f"{'id':<13}{'heard':<21}{'score':<7}truth")
                count = _relay(listener, drive)
    return 0 if count else 1


def _relay(listener: Listener, drive: SimulatedDrive) -> int:
    """Print final results as they come, and return how many there were."""
    waiting, count = listener.heard["output/junction"], 0
    while waiting or not listener.drained:
        listener.spin_until(lambda: waiting or listener.drained, "a result")
        if waiting:
            _say(_row(waiting.pop(0), drive))
            count += 1
    return count


def _row(message: Any, drive: SimulatedDrive) -> str:
    centre = message.bbox.center.position
    gap, site = min(
        (
            (math.dist(drive.world.layout.spine[site.metre], (centre.x, centre.y)), site)
            for site in drive.sites
        ),
        key=lambda pair: pair[0],
    )
    truth = f"{site.exits.label}, {gap:.1f} m away" if gap < 15 else "plain road"
    best = message.results[0].hypothesis if message.results else None
    label, score = (best.class_id, best.score) if best else ("unknown", 0.0)
    return f"{message.id:<13}{label:<21}{score:<7.2f}{truth}"


def _say(text: str) -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    raise SystemExit(main())
