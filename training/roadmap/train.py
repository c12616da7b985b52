"""Trains the `roadmap` recipe from road masks, unlabelled frames and simulation."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import numpy as np

from fptv_ros.inference.model import write_manifest
from fptv_ros.junctions.windows import Windows
from fptv_ros.offline.evaluation.dataset import drives_in
from fptv_ros.road.fnet import LSTM_UNITS
from fptv_ros.road.recipe import HORIZON_FILE, HORIZON_SAY
from fptv_ros.road.scheme import Scheme

from ..cache import run_folder, staged
from ..export import export
from . import fnet, reader, segmenter
from .horizon import train_horizon
from .horizon_maps import simulate_horizons
from .lessons import gather_lessons
from .maps import simulate_maps
from .scheme import HORIZON, SCHEME
from .seeds import CALIBRATION_SEEDS, FNET_SEEDS, HORIZON_SEEDS, READER_SEEDS

LICENCE = "Non-commercial use only: KITTI's CC BY-NC-SA 3.0, and CamVid's and BDD100K's terms"
FULL = {
    "teacher_steps": 1000,
    "segmenter_worlds": 300,
    "segmenter_steps": 9500,
    "worlds": 2000,
    "calibration_worlds": 300,
    "reader_steps": 2500,
    "horizon_worlds": 2500,
    "horizon_steps": 2000,
    "fnet_worlds": 100,
    "fnet_steps": 1500,
}
READER_WEIGHTS = "reader_weights.npz"


def train_roadmap(data: Path, windows: Windows, folder: Path, work: Path, effort: float) -> None:
    """Write a model into `folder`. `effort` scales every count in `FULL`."""
    sizes = {name: max(2, round(count * effort)) for name, count in FULL.items()}
    schedule = segmenter.BATCH, segmenter.PLAIN, segmenter.PEAK_RATE
    work = run_folder(work, SCHEME, HORIZON, schedule, sizes, str(data.resolve()))
    rng = np.random.default_rng(0)

    keras.utils.set_random_seed(0)
    lessons = gather_lessons(data, work, sizes["teacher_steps"], sizes["segmenter_worlds"])
    keras.utils.set_random_seed(0)
    network = segmenter.train_segmenter(lessons, work, sizes["segmenter_steps"])
    export(network, folder / "segmenter.onnx", rng.uniform(0, 255, (1, *network.input_shape[1:])))

    keras.utils.set_random_seed(0)
    flow = staged(work / "flow.npz", lambda: fnet.simulate_flow(FNET_SEEDS[: sizes["fnet_worlds"]]))
    step = fnet.train_fnet(flow, work, sizes["fnet_steps"])
    export(step, folder / "fnet.onnx", flow["flow"][:1, 0], rng.uniform(-1, 1, (1, 2 * LSTM_UNITS)))

    seeds = HORIZON_SEEDS[: sizes["horizon_worlds"]]
    ahead = staged(work / "ahead.npz", lambda: simulate_horizons(seeds))
    keras.utils.set_random_seed(0)
    network = train_horizon(ahead, work, sizes["horizon_steps"])
    export(network, folder / HORIZON_FILE, ahead["maps"][:1] / 255)

    maps = staged(work / "maps.npz", lambda: simulate_maps(READER_SEEDS[: sizes["worlds"]], SCHEME))
    keras.utils.set_random_seed(0)
    network = reader.build(SCHEME.map_size)
    reader.train_reader(
        network,
        SCHEME.grid,
        [(maps, reader.BATCH)],
        work / "reader.npz",
        sizes["reader_steps"],
        3e-3,
    )
    training = {
        **sizes,
        "segmenter_images": {name: len(group) for name, group in lessons.items()},
        "segmenter_drives": [folder.name for folder in drives_in(data)],
        "reader_maps": len(maps["maps"]),
        "horizon_maps": len(ahead["maps"]),
    }
    finish_model(
        folder,
        work,
        network,
        SCHEME,
        windows,
        sizes["calibration_worlds"],
        parameters={HORIZON_SAY: 1.0},
        licence=LICENCE,
        training=training,
        preprocessing=asdict(SCHEME) | asdict(HORIZON),
    )


def finish_model(
    folder: Path,
    work: Path,
    network: keras.Model,
    scheme: Scheme,
    windows: Windows,
    worlds: int,
    **sections: Any,
) -> None:
    """Calibrate and export a trained reader, and write the manifest."""
    held_out = staged(
        work / "calibration.npz", lambda: simulate_maps(CALIBRATION_SEEDS[:worlds], scheme)
    )
    export(network, folder / "reader.onnx", held_out["maps"][:2] / 255)
    np.savez(folder / READER_WEIGHTS, *network.get_weights())
    sections["parameters"] = sections["parameters"] | reader.calibrate(network, held_out)
    write_manifest(folder, "roadmap", windows, **sections)
