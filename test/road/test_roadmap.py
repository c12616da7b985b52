import json
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from fptv_ros import Exits, Frame, Pipeline, Pose
from fptv_ros.inference.model import load_model
from fptv_ros.junctions.sighting import Sighting
from fptv_ros.motion.route import Place, Sample
from fptv_ros.offline.replay import play
from fptv_ros.offline.sim.drive import CAMERA, MOUNT, SimulatedDrive
from fptv_ros.road.flow import SCALE, FlowFeatures, mirrored
from fptv_ros.road.ground_map import SEEN, Mapper
from fptv_ros.road.scheme import Scheme
from fptv_ros.road.second_opinion import SecondOpinion
from fptv_ros.road.view import standard_view
from fptv_ros.road.visibility import Unreadable
from support import LABELS, finals, labels

SCHEME = Scheme.of(load_model())


def test_the_map_keeps_road_ground_hidden_and_out_of_view_apart():
    mapper, third = Mapper(SCHEME, SCHEME.grid), SCHEME.mask_width // 3
    mask = np.zeros((SCHEME.mask_height, SCHEME.mask_width, 3), np.float32)
    mask[:, :third, 2] = mask[:, third:-third, 0] = mask[:, -third:, 1] = 1
    centre = Pose(100.0, 65.0, np.pi / 2)
    sample = Sample(0, 0.0, centre.moved(-15))
    fused = mapper.fuse([sample], [mapper.evidence(mask, None)], Place(centre, np.empty((0, 2))))

    def cell(left):
        column, row = (
            mapper.to_cells(np.array(centre.moved(0, left)[:2]), centre).round().astype(int)
        )
        return (fused[row, column, :3] > 0.2).tolist()

    assert cell(0) == [True, False, True]
    assert cell(-8) == [False, True, True]
    assert cell(8) == [False, False, True]
    assert cell(17) == [False, False, False]


@pytest.mark.parametrize("seed", range(20))
def test_a_map_holds_all_that_a_view_saw_from_any_side(seed, monkeypatch):
    rng, mapper = np.random.default_rng(seed), Mapper(SCHEME, SCHEME.grid)
    pose = Pose(0.0, 0.0, rng.uniform(-1, 1) ** 3 * np.pi).moved(rng.uniform(-25, 5))
    ground = np.full((SCHEME.mask_height, SCHEME.mask_width, 3), 1 / 3, np.float32)
    scene = [Sample(0, 0.0, pose)], [mapper.evidence(ground, None)]
    place = Place(Pose(0.0, 0.0, 0.0), np.empty((0, 2)))
    seen = mapper.fuse(*scene, place)[..., SEEN]
    monkeypatch.setattr(mapper, "_rows_in_view", lambda _: [SCHEME.map_size])
    assert seen.max() > 0.1
    assert seen == pytest.approx(mapper.fuse(*scene, place)[..., SEEN], abs=0.06)


@pytest.mark.parametrize("turn", [-0.25, -0.03, 0.1, 0.25])
def test_flow_measures_the_turn_in_radians(turn):
    drive = SimulatedDrive(11, [Exits.STRAIGHT])
    pose = drive.poses[10]
    views = [
        standard_view(drive.renderer.frame(CAMERA, MOUNT, p), CAMERA, MOUNT, SCHEME).pixels
        for p in (pose, pose._replace(yaw=pose.yaw + turn))
    ]
    features = FlowFeatures(SCHEME.view)(*views)
    assert features[-2] / SCALE == pytest.approx(turn, abs=0.02)
    assert FlowFeatures(SCHEME.view)(*(cv2.flip(view, 1) for view in views))[-2] == pytest.approx(
        mirrored(features)[-2], abs=0.2
    )


def test_inet_never_returns_zeros_and_leans_towards_the_manoeuvre(pipeline):
    assert pipeline.recipe.fuse(np.eye(7)[0], np.eye(3)[2]).sum() == pytest.approx(1)
    fused = pipeline.recipe.fuse(np.ones(7) / 7, np.eye(3)[0])
    assert fused.min() > 0
    assert fused[0] > fused[2]


def test_the_detector_gives_an_early_and_a_final_result_for_each_junction(good):
    results = list(good.pipeline.replay(good.folder))
    assert [(r.junction, r.stage) for r in results] == [
        (f"detected-{n}", s) for n in (1, 2) for s in ("early", "final")
    ]
    assert labels(results) == LABELS
    assert [r.frame for r in finals(results)] == pytest.approx(good.frames, abs=6)
    assert results[0].frame is None


def test_the_detector_is_quiet_on_plain_road(pipeline):
    assert not list(
        pipeline.replay(SimulatedDrive(3, [Exits.STRAIGHT, Exits.LEFT, Exits.STRAIGHT]))
    )


def test_only_sampled_frames_are_decoded(good):
    decoded = []
    events = good.changed(
        Frame, lambda f: f._replace(load=lambda: decoded.append(f.number) or f.load())
    )
    classifier = good.pipeline.classifier()
    list(play(classifier, events))
    slots = classifier.route.end // classifier.recipe.spacing + 1
    assert slots <= len(decoded) <= slots + 20  # Turns add a few, and so does calibrating.


class Seer:
    """Sees a crossroads with some probability, and keeps how far off it was asked from."""

    def __init__(self, probability, fault=None):
        self.fault = fault
        self.sighting = Sighting(None, None, probability, np.eye(7)[6], None)
        self.ranges = []

    def glance(self, samples, unit):
        self.ranges.append(-samples[-1].pose.x)
        return SimpleNamespace(at=lambda x, y: self.sighting, fault=self.fault)


def second_opinion(seer, scores, until):
    samples = [Sample(0, x, Pose(x, 0, 0)) for x in np.arange(-24.0, until, 3)]
    return SecondOpinion(seer, 1.0)(scores, samples, Place(Pose(0, 0, 0), np.empty((0, 2))))


@pytest.mark.parametrize(("until", "ranges"), [(10, [9, 3]), (-10, [12]), (-14, []), (-22, [])])
def test_the_horizon_is_asked_only_from_the_last_metres_before_the_centre(until, ranges):
    scores = second_opinion(seer := Seer(0.9), np.ones(7) / 7, until)
    assert seer.ranges == ranges
    assert (scores[6] > 0.5) == bool(ranges)


def test_a_horizon_that_sees_no_junction_outvotes_an_unsure_reader_and_keeps_its_bend():
    unsure = np.array([0.3, 0.1, 0, 0, 0, 0, 0.6])
    scores = second_opinion(Seer(0.05), unsure, 10)
    assert scores.argmax() == 0
    assert scores[0] / scores[1] == pytest.approx(3, rel=0.02)


def test_a_look_that_shows_no_street_has_no_say():
    sure = np.array([0, 0.1, 0, 0, 0, 0, 0.9])
    assert second_opinion(Seer(0.02, Unreadable.NO_ROAD()), sure, 10) == pytest.approx(sure)


def test_the_horizon_has_a_say_only_in_a_model_that_gives_it_one(good, tmp_path):
    folder = shutil.copytree(good.pipeline.model.folder, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["parameters"]["horizon_say"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    heard, alone = (
        [result.confidence for result in pipeline.replay(good.folder, good.junctions)]
        for pipeline in (good.pipeline, Pipeline(folder))
    )
    assert heard != pytest.approx(alone, abs=0.01)
