"""Odometry that says that the vehicle stands."""

import cv2
import numpy as np
import pytest

from fptv_ros import Frame, Odometry
from fptv_ros.camera.standstill import Stuck
from fptv_ros.offline.replay import play
from fptv_ros.offline.sim.drive import CAMERA
from support import LABELS, TICK, finals, labels

LORRY = cv2.resize(np.random.default_rng(1).integers(0, 255, (12, 26, 3), np.uint8), (260, 120))


def run(good, events):
    classifier, horizons = good.pipeline.classifier(), []
    classifier.on_horizon(horizons.append)
    return list(play(classifier, events)), horizons, classifier.dropped.counts


def waiting(good, stop, ticks, paint):
    """Return the good drive with a wait after one frame, in which that frame is painted on."""
    frame = next(e for e in good.events if isinstance(e, Frame) and e.number == stop)
    at = good.events.index(frame) + 1
    pose, image, wait = good.events[at - 2], frame.load(), []
    for tick in range(1, ticks + 1):
        stamp = frame.stamp + tick * TICK
        wait += [pose._replace(stamp=stamp), Frame(stamp, stop, lambda t=tick: paint(image, t))]
    later = [event._replace(stamp=event.stamp + ticks * TICK) for event in good.events[at:]]
    return [*good.events[:at], *wait, *later]


def with_lorry(image, left):
    place = np.array([[1.0, 0, left], [0, 1, 60]])
    return cv2.warpAffine(LORRY, place, image.shape[1::-1], image.copy(), 1, cv2.BORDER_TRANSPARENT)


def with_oncoming_cars(image, tick):
    """Paint a car on each side, coming nearer at 5 m/s."""
    scale = CAMERA.fx / max(3, 18 - 0.5 * tick)
    for aside in (-4.2, 2.4):
        place = np.array([[1.8 / 260, 0, aside], [0, 1.5 / 120, 0.15]]) * scale
        place[:, 2] += CAMERA.cx, CAMERA.cy
        size = image.shape[1::-1]
        image = cv2.warpAffine(LORRY, place, size, image.copy(), 1, cv2.BORDER_TRANSPARENT)
    return image


def test_a_pose_that_sticks_ends_the_horizon_and_is_named(good):
    stop = good.frames[0] - 18
    last = [event for event in good.events if isinstance(event, Odometry)][stop]
    events = good.changed(
        Odometry, lambda s: s._replace(pose=last.pose) if s.stamp > last.stamp else s
    )
    results, horizons, dropped = run(good, events)
    assert horizons[-1].junctions
    assert stop < horizons[-1].frame < stop + 12
    assert dropped.most_common(1)[0][0] == Stuck.MOTION()
    assert [result.partial for result in finals(results)] in ([], [True])


@pytest.mark.parametrize(
    "paint",
    [
        pytest.param(lambda image, _: image, id="nothing moves"),
        pytest.param(with_oncoming_cars, id="oncoming cars pass on both sides"),
        pytest.param(lambda image, tick: np.roll(image, 9 * tick, 1), id="the view swings round"),
        pytest.param(lambda image, tick: with_lorry(image, 20 * tick - 260), id="a lorry crosses"),
        pytest.param(
            lambda image, tick: with_lorry(with_lorry(image, 340 + 6 * tick), 40 - 6 * tick),
            id="two lorries part",
        ),
    ],
)
def test_traffic_at_a_true_stop_is_no_fault(good, paint):
    stop = good.frames[0] - 18
    results, horizons, dropped = run(good, waiting(good, stop, 40, paint))
    assert sum(horizon.frame == stop for horizon in horizons) == 41
    assert Stuck.MOTION() not in dropped
    assert labels(results) == LABELS
