"""Motion from the camera, on a rendered drive with one thing changed at a time."""

import gc
import math
import tracemalloc
from collections import Counter
from functools import cache, partial

import cv2
import numpy as np
import pytest

from fptv_ros import CameraSettings, Frame
from fptv_ros.camera.barrel import barrel_lens
from fptv_ros.camera.lens import BadCalibration, Camera, to_grey
from fptv_ros.camera.mount import Mount
from fptv_ros.camera.pixels import Undecodable
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import MotionFromCamera, Odometry
from fptv_ros.display.emptiness import why_nothing
from fptv_ros.egomotion.odometer import ASSUMED_HEIGHT, Odometer
from fptv_ros.egomotion.sweep import sweep
from fptv_ros.egomotion.view import make_view
from fptv_ros.motion.synchroniser import Break
from fptv_ros.motion.track import measure
from fptv_ros.offline.evaluation.spoilers import SPOILERS, lit
from fptv_ros.offline.replay import play
from fptv_ros.offline.sim.drive import CAMERA, MOUNT, SimulatedDrive
from support import LABELS, TICK, TRUTH, finals, labels

STOP = 30  # a frame on straight road


@pytest.fixture(scope="module")
def images(good):
    return [to_grey(step.frame.load()) for step in good.steps]


@pytest.fixture(scope="module")
def truth(good):
    return list(measure(event.pose for event in good.events if isinstance(event, Odometry)))


def frames(images, period=TICK):
    return [Frame(n * period, n, partial(np.asarray, image)) for n, image in enumerate(images)]


def made(frames, camera=CAMERA, mount=MOUNT):
    odometer = Odometer(camera, None, DroppedInput())
    return [each for frame in frames for each in odometer.take(frame, mount)]


def track(made):
    return list(measure(each.pose for each in made if isinstance(each, Odometry)))


def assert_near(seen, truth, share=0.08, degrees=5):
    def headings(points):
        yaws = np.degrees(np.unwrap([point.pose.yaw for point in points]))
        return np.array([yaws.min(), yaws.max(), yaws[-1]]) - yaws[0]

    assert np.ptp(headings(truth)) > 20
    assert headings(seen) == pytest.approx(headings(truth), abs=degrees)
    assert seen[-1].distance == pytest.approx(truth[-1].distance, rel=share)


def grainy(image, number, sigma=2):
    grain = np.random.default_rng(number).standard_normal(image.shape, np.float32)
    return np.clip(image + sigma * grain, 0, 255).astype(np.uint8)


def with_lorry(image, left, top=70, size=(120, 260)):
    """Paint a textured box, which may be partly out of view."""
    side = cv2.resize(np.random.default_rng(1).integers(0, 255, (12, 26), np.uint8), size[::-1])
    place = np.array([[1.0, 0, left], [0, 1, top]])
    return cv2.warpAffine(side, place, image.shape[::-1], image.copy(), 1, cv2.BORDER_TRANSPARENT)


def bare(image, _, number):
    rows, columns = np.ogrid[: CAMERA.height, : CAMERA.width]
    road = 3 * (rows - CAMERA.cy) > np.abs(columns - CAMERA.cx)
    return np.where(road & (60 < number < 100), 100, image)


def behind_a_truck(image, _, number):
    sway = np.random.default_rng(number).normal(0, 0.7, 2)
    return with_lorry(image, 230 + sway[0], sway[1], (215, 180)) if 60 < number < 100 else image


PAINTS = {
    **{name: SPOILERS[name].paint for name in ("glossy bonnet, 20%", "matt bonnet, 15%")},
    "dim and grainy": lit(0.5),
    "bare asphalt": bare,
    "behind a truck": behind_a_truck,
    "as it is": lambda image, *_: image,
}


@pytest.mark.parametrize("paint", PAINTS)
def test_distance_and_heading(images, truth, paint):
    painted = (PAINTS[paint](image.copy(), CAMERA, n) for n, image in enumerate(images))
    seen = track(made(frames(np.clip(p, 0, 255).astype(np.uint8) for p in painted)))
    assert_near(seen, truth, degrees=8 if "truck" in paint else 5)


def test_a_slow_camera(images, truth):
    assert_near(track(made(frames(images[:106:3], 5 * TICK))), truth[:106:3], share=0.1)


@pytest.fixture(scope="module")
def dashcam():
    """A low, askew, wide camera at 60 Hz."""
    lens, mount = barrel_lens(480, 270, 120, 0.6), Mount(1.25, math.radians(5), math.radians(-4))
    drive = SimulatedDrive(11, TRUTH, lens, mount, gaps=(45, 50), rate=60)
    return drive, [e._replace(load=cache(e.load)) for e in drive.events() if isinstance(e, Frame)]


def test_distortion_is_found_from_the_field_of_view_alone(dashcam):
    drive, given = dashcam
    output = made(given, Camera.from_fov(480, 270, 120), Mount(drive.mount.height))
    lenses = [each for each in output if isinstance(each, Camera)]
    assert lenses[-1].fx == pytest.approx(drive.camera.fx, rel=0.06)
    later = [e for e in output if isinstance(e, Odometry) and e.stamp > given[-1].stamp / 2]
    first = round(later[0].stamp * drive.rate / (10 * TICK))
    assert_near(track(later), list(measure(drive.poses[first:])), degrees=7)


def test_a_wide_pinhole_stays_one():
    drive = SimulatedDrive(11, TRUTH[1:], Camera.from_fov(480, 200, 100), gaps=(45, 50))
    output = made([event for event in drive.events() if isinstance(event, Frame)], drive.camera)
    assert_near(track(output), list(measure(drive.poses)))
    assert not [each for each in output if isinstance(each, Camera)]


def test_a_fast_camera_has_few_frames_loaded_and_each_once(dashcam):
    (drive, given), loads = dashcam, Counter()

    def load(frame):
        loads[frame.number] += 1
        return frame.load()

    counted = [frame._replace(load=partial(load, frame)) for frame in given]
    output = made(counted, drive.camera, Mount(drive.mount.height))
    assert_near(track(output), list(measure(drive.poses)))
    passed = [each for each in output if isinstance(each, Frame)]
    assert [frame[:2] for frame in passed] == [frame[:2] for frame in given]
    assert all(frame.load().size for frame in passed if frame.load)
    assert set(loads.values()) == {1}
    assert len(loads) <= len(given) / 6 + 1


@pytest.mark.parametrize("start", [0, STOP], ids=["after driving", "from the start"])
def test_a_minute_at_a_red_light_while_traffic_crosses(images, truth, start):
    def waiting(number):
        shake = np.random.default_rng(number).normal(0, 0.3, 2)
        image = with_lorry(images[STOP], number * 14 % 1100 - 300)
        image = with_lorry(image, 700 - number * 9 % 1000, top=100, size=(50, 130))
        nudge = np.column_stack([np.eye(2), shake])
        image = cv2.warpAffine(image, nudge, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        return grainy(image * np.float32(1 - number / 3000), number)

    wait = [image for number in range(0, 600, 2) for image in [waiting(number)] * 2]
    output = made(frames([*images[start : STOP + 1], *wait, *images[STOP:]]))
    first = (STOP + 1 - start) * TICK
    during = [e for e in output if isinstance(e, Odometry) and 0 < e.stamp - first < 600 * TICK]
    assert len(during) > 250
    assert max(sample.pose.gap(during[0].pose) for sample in during) < 1
    assert np.ptp([sample.pose.yaw for sample in during]) < math.radians(1)
    assert Break.JUMP not in output
    assert_near(track(output), list(measure(point.pose for point in truth[start:])), share=0.1)


def test_reversing_counts_backwards(images, truth):
    back = [*images[: STOP + 1], *(grainy(images[STOP], n) for n in range(5)), *images[STOP:19:-1]]
    distances = [point.distance for point in track(made(frames(back)))]
    expected = truth[STOP].distance - truth[20].distance
    assert max(distances) - distances[-1] == pytest.approx(expected, rel=0.2)


def test_each_lap_of_a_loop_gives_the_same_poses(images):
    lap = frames(images[:40])
    poses = [each for each in made(lap * 2) if isinstance(each, Odometry)]
    assert poses[-1].pose.x > 20
    assert poses[: len(poses) // 2] == poses[len(poses) // 2 :]


def test_frames_that_are_lost_shed_or_corrupt_are_bridged(images, truth):
    def corrupt():
        raise BadMessageError(Undecodable.CORRUPT())

    loads = {12: None, 20: corrupt, 21: corrupt}
    given = [f._replace(load=loads.get(f.number, f.load)) for f in frames(images)]
    assert_near(track(made(given[:STOP] + given[STOP + 8 :])), truth)


def test_memory_does_not_grow(images):
    odometer, sizes = Odometer(CAMERA, None, DroppedInput()), []
    given = frames([*images[:25], *images[25:0:-1]] * 4)
    gc.freeze()  # Each collection then skips what earlier tests left.
    tracemalloc.start()
    try:
        for frame in given:
            list(odometer.take(frame, MOUNT))
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
        gc.unfreeze()
    assert max(sizes[-50:]) - max(sizes[50:100]) < 30_000


def run(pipeline, images, junctions=None, **settings):
    classifier = pipeline.varied(CameraSettings(**settings)).classifier(junctions)
    return classifier, list(play(classifier, [MotionFromCamera(), CAMERA, *frames(images)]))


@pytest.mark.parametrize(
    ("height", "said"), [(None, "an assumed height"), (1.65, "the set height")]
)
def test_junctions_are_classified_at_the_height_that_is_said(good, images, truth, height, said):
    classifier, results = run(good.pipeline, images, good.junctions, height=height)
    assert labels(results) == LABELS
    assert said in str(classifier.findings["motion source"])
    calibration = classifier.sampler.calibration
    assert calibration.mount.height == (height or ASSUMED_HEIGHT)
    assert calibration.origins["height"].value == ("set" if height else "assumed")
    scale = calibration.mount.height / MOUNT.height
    assert classifier.route.now.distance == pytest.approx(scale * truth[-1].distance, rel=0.05)


USELESS = {
    "lens cap": lambda images, n: grainy(np.full_like(images[0], 12), n, 3),
    "noise": lambda images, n: grainy(np.full_like(images[0], 128), n, 60),
    "black": lambda images, _: np.zeros_like(images[0]),
    "frozen": lambda images, _: images[10],
    "a rear camera": lambda images, n: images[-1 - n],
}


@pytest.mark.parametrize("kind", USELESS)
def test_a_useless_camera_gives_no_class_and_says_why(good, images, kind):
    useless = [USELESS[kind](images, number) for number in range(len(images))]
    classifier, results = run(good.pipeline, useless, good.junctions, pitch=0, yaw=0)
    assert {result.label for result in results} <= {"unknown"}
    assert "image" in str(why_nothing(classifier))


@pytest.mark.parametrize("kind", ["lens cap", "frozen"])
def test_a_junction_that_is_passed_unseen_is_unknown(good, images, kind):
    start, end = max(good.frames[0] - 30, 11), good.frames[0] + 12
    held = [images[start]] * len(images)
    spoilt = [USELESS[kind](held, n) if start < n < end else im for n, im in enumerate(images)]
    classifier, results = run(good.pipeline, spoilt, good.junctions)
    assert {r.label for r in results if r.junction == finals(results)[0].junction} == {"unknown"}
    assert len(finals(results)) == 2
    assert classifier.dropped.total


@pytest.mark.parametrize("barrels", [(0, 0.8), (0.8, 0)])
def test_a_sweep_spans_a_correction_of_the_lens(barrels):
    image = cv2.resize(np.random.default_rng(0).integers(0, 255, (18, 32), np.uint8), (640, 360))
    given = Camera.from_fov(640, 360, 100)
    views = (make_view(0, image, given, barrel_lens(640, 360, 100, share)) for share in barrels)
    assert sweep(*views, np.array([0, 0, 1.0])) == 0


@pytest.mark.parametrize(("late", "faults"), [(2, []), (15, [BadCalibration.MISSING()])])
def test_frames_before_the_first_camera_info_do_not_blame_odometry(good, images, late, faults):
    shown = frames(images[:20])
    classifier = good.pipeline.classifier()
    list(play(classifier, [MotionFromCamera(), *shown[:late], CAMERA, *shown[late:]]))
    assert list(classifier.dropped.counts) == faults


def test_a_new_wide_lens_is_corrected_as_the_last_one_was(images):
    odometer, height, width = Odometer(None, None, DroppedInput()), *images[0].shape
    for frame, fov in zip(frames(images[:2], 2 * TICK), (130, 140), strict=True):
        odometer.camera = pinhole = Camera.from_fov(width, height, fov)
        (sent,) = (each for each in odometer.take(frame, MOUNT) if isinstance(each, Camera))
        assert sent != pinhole
