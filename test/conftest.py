import os
from pathlib import Path

import pytest
from hypothesis import settings

from filming import film
from fptv_ros import Pipeline
from fptv_ros.junctions.entries import write_junctions
from fptv_ros.offline.sim.drive import SimulatedDrive
from fptv_ros.offline.writers.bag import write_drive
from fptv_ros.offline.writers.kitti import write_odometry_sequence
from support import TRUTH, Good

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The real drives. CI must have them."""
    folder = Path(os.environ.get("FPTV_DATA", ""))
    if not (folder / "junctions").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("set FPTV_DATA to a folder of real drives; see docs/training.md")
    return folder.resolve()


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(runtime="onnxruntime")


@pytest.fixture(scope="session")
def good(tmp_path_factory, pipeline):
    """One good drive, for tests to change in one way each."""
    root = tmp_path_factory.mktemp("good")
    drive = SimulatedDrive(11, TRUTH, gaps=(45, 50))
    write_odometry_sequence(root / "drive", drive.events())
    with (root / "junctions.csv").open("w") as stream:
        write_junctions(stream, drive.entries())
    good = Good(root / "drive", root / "junctions.csv", root / "bag", pipeline)
    write_drive(good.bag, good.events, 1.65)
    return good


@pytest.fixture(scope="session")
def video(good):
    """The good drive's frames in H.264, with nothing else."""
    return film(good.folder.with_name("dashcam.mp4"), [step.frame.load() for step in good.steps])
