"""The horizon of the shipped model."""

import json
import math

import numpy as np
import pytest

from fptv_ros import Exits
from fptv_ros.offline.sim.drive import SimulatedDrive
from fptv_ros.road.horizon_map import CHANNELS, mirrored
from support import LABELS, TRUTH, finals, fptv


def test_each_junction_is_seen_from_15_m_with_its_place_and_bearings(good):
    layout = SimulatedDrive(11, TRUTH, gaps=(45, 50)).world.layout
    horizons = list(good.pipeline.horizons(good.folder))
    names = [result.junction for result in finals(good.pipeline.replay(good.folder))]
    turns = []
    for site, frame, name in zip(layout.sites, good.frames, names, strict=True):
        centre = layout.spine[site.metre]
        before = [horizon for horizon in horizons if horizon.frame < frame]
        horizon = min(before, key=lambda h: abs(math.dist(h.pose[:2], centre) - 15))
        junction = horizon.junctions[0]
        assert (junction.id, junction.exits) == (name, site.exits)
        assert junction.probability > 0.5
        error = np.subtract(horizon.pose.to_local(*centre), (junction.ahead, junction.left))
        assert np.hypot(*error) < 5
        assert error @ np.linalg.solve(junction.covariance, error) < 12
        turns += [junction.ways[way].bearing - true for way, true in layout.bearings(site).items()]
    assert np.degrees(np.median(np.abs(turns))) < 15
    assert np.degrees(np.abs(turns).max()) < 40


def test_replay_prints_horizons_between_results(good, capsys):
    _, output, _ = fptv(capsys, "replay", good.folder, "--json", "--horizon")
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["class"] for line in lines if line["stage"] == "final"] == LABELS
    assert [line["stamp"] for line in lines[:20]] == sorted(line["stamp"] for line in lines[:20])
    line = next(line for line in lines if line["frame"] == good.frames[0] - 12)
    assert set(line) == {"stage", "drive", "frame", "stamp", "junctions"}
    junction = line["junctions"][0]
    assert list(junction) == ["id", "ahead", "left", "probability", "class", "scores", "exits"]
    assert sum(junction["scores"].values()) == pytest.approx(1)
    assert (
        junction["exits"]["left"]["probability"] > 0.5 > junction["exits"]["right"]["probability"]
    )
    assert 45 < junction["exits"]["left"]["bearing"] < 135


def test_the_t_junction_at_the_end_of_a_real_drive_is_seen_while_the_car_waits(data, pipeline):
    horizons = list(pipeline.horizons(data / "kitti_raw/2011_09_26/2011_09_26_drive_0009_sync"))
    waiting = [horizon for horizon in horizons if horizon.pose.gap(horizons[-1].pose) < 0.2]
    assert len(waiting) > 20
    for horizon in waiting:
        assert horizon.junctions[0].probability > 0.5
        assert Exits.LEFT | Exits.RIGHT in horizon.junctions[0].exits


def test_mirroring_an_answer_twice_gives_it_back():
    answer = np.random.default_rng(0).normal(size=(3, 4, CHANNELS))
    assert not np.allclose(mirrored(answer), answer)
    assert np.allclose(mirrored(mirrored(answer)), answer)
