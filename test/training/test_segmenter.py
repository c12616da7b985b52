"""The parts of the segmenter's training that a tiny run cannot vouch for."""

# ruff: noqa: E402
import cv2
import numpy as np
import pytest

from fptv_ros.junctions.exits import CLASSES
from fptv_ros.offline.sim.drive import MOUNT, SimulatedDrive
from support import require

keras = require("keras")

from fptv_training.roadmap import network, obstructions, photos
from fptv_training.roadmap.augment import plain_example, rough_example
from fptv_training.roadmap.hindsight import hindsight
from fptv_training.roadmap.lessons import SIM_CAMERA, Lesson, simulated_lesson
from fptv_training.roadmap.photos import GROUND, ROAD, UNSEEN, Photo
from fptv_training.roadmap.scheme import MASK, VIEW


@pytest.fixture(scope="module")
def drive():
    return SimulatedDrive(1, [CLASSES[-1]])


def test_hindsight_restores_road_that_was_missed_from_far(drive):
    poses = drive.poses[:60:3]
    lessons = [simulated_lesson(drive, pose) for pose in poses]
    frames = [
        Photo("sim", lesson.image, SIM_CAMERA, np.ones(lesson.labels.shape, bool), pose)
        for lesson, pose in zip(lessons, poses, strict=True)
    ]
    truth = np.stack([lesson.labels for lesson in lessons]) / np.float32(255)
    far, near = (round((SIM_CAMERA.cy + SIM_CAMERA.fy * MOUNT.height / m) / 2) for m in (30, 18))
    missed = truth.copy()
    missed[:, :near, :, GROUND] += missed[:, :near, :, ROAD]
    missed[:, :near, :, ROAD] = 0
    mended = np.stack(hindsight(frames, list(missed)))
    found, road = (labels[:10, far:near, :, ROAD] > 0.5 for labels in (mended, truth))
    assert (found & road).sum() / (found | road).sum() > 0.7  # The flanks leave the view too soon.
    assert np.array_equal(mended[..., 2:], truth[..., 2:])


def test_every_example_is_a_view_with_a_whole_target(drive):
    lesson, rng = simulated_lesson(drive, drive.poses[20]), np.random.default_rng(0)
    labels = lesson.labels.copy()
    labels[-20:] = 0, 0, 0, 255
    bonnets = obstructions.cut_bonnets([lesson, Lesson(lesson.image, labels, SIM_CAMERA)])
    assert len(bonnets) == 1
    examples = [rough_example(rng, lesson, lesson, bonnets) for _ in range(300)]
    examples += [plain_example(rng, lesson, bonnets) for _ in range(20)]
    views, targets = map(np.stack, zip(*examples, strict=True))
    assert views.shape[1:] == (VIEW.height, VIEW.width, 1)
    assert 0 <= views.min() < views.max() <= 255
    assert np.allclose(targets.sum(1) / 255, 1, atol=0.02)
    assert 0 < (targets[:, UNSEEN].min((1, 2)) / 255 > 0.99).mean() < 0.15  # blind frames


@pytest.mark.parametrize(("unseen", "total"), [(0.05, 1), (0.5, 0.5), (0.95, 0)])
def test_an_exported_mask_sums_to_the_share_that_was_seen(unseen, total):
    logits = keras.Input((4, MASK.height, MASK.width))
    model = network.for_export(keras.Model(logits, keras.layers.Identity()(logits)))
    shares = np.array([0.6, 0.3, 0.1])
    planes = np.log([*shares * (1 - unseen), unseen])[:, None, None]
    mask = np.asarray(model(planes + np.zeros((1, *logits.shape[1:]))))
    assert mask.shape == (1, MASK.height, MASK.width, 3)
    assert np.allclose(mask, shares * total, atol=1e-4)


def test_a_dashcams_bonnet_is_unseen_and_its_other_void_is_only_not_road(tmp_path):
    mask = np.zeros((288, 512), np.uint8)
    mask[-40:] = mask[100:140] = 255
    for folder, name, pixels in (("masks", "a.png", mask), ("images", "a.jpg", mask)):
        (tmp_path / folder).mkdir()
        cv2.imwrite(str(tmp_path / folder / name), pixels)
    column = photos.dashcam_photo(tmp_path / "images/a.jpg").allowed[:, 0].astype(int).tolist()
    assert (column[40], column[80], column[-1]) == ([0, 1, 1, 1], [1, 0, 0, 0], [0, 0, 0, 1])
