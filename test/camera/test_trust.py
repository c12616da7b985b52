"""Each test spoils what the camera shows of the good drive in one way."""

from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fptv_ros import Camera, CameraSettings, Frame, Odometry, Windows
from fptv_ros.camera import inspector
from fptv_ros.camera.blindness import NoFrame
from fptv_ros.camera.pair import Pair
from fptv_ros.camera.suspicion import Suspicion
from fptv_ros.camera.trust import Distrust
from fptv_ros.junctions.exits import ALLOWS
from fptv_ros.offline.replay import play
from fptv_ros.road.visibility import Unreadable, spread
from support import LABELS, TICK, along, finals, labels, shifted, spy_classifier


def filtered(good, change, frames=range(10**6)):
    def apply(frame):
        spoilt = frame._replace(load=lambda: change(frame.load(), frame.number))
        return spoilt if frame.number in frames else frame

    return good.changed(Frame, apply)


def lens_cap(image, number):
    return np.random.default_rng(number).integers(5, 40, image.shape, np.uint8)


def covered(columns):
    def cover(image, _):
        image[:, columns] = 30
        return image

    return cover


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lens_cap, Distrust.NO_SCENE),
        (lambda image, _: cv2.GaussianBlur(image, (0, 0), 9), Distrust.BLURRED),
        (covered(np.s_[:330]), Distrust.SIDE),
    ],
    ids=["lens cap", "blur", "left half covered"],
)
def test_a_useless_view_gives_unknown_and_no_detection(good, change, cause):
    events, classifier = filtered(good, change), good.pipeline.classifier()
    assert [result.fault.cause for result in finals(good.play(events))] == [cause] * 2
    assert not list(play(classifier, events))
    ((fault, metres),) = classifier.sampler.blindness.metres.items()
    assert (fault.cause, metres) == (cause, pytest.approx(classifier.route.end, abs=3))


def test_frames_whose_lower_part_is_never_renewed_give_unknown(good):
    first = next(event for event in good.events if isinstance(event, Frame)).load()
    horizon = round(next(event for event in good.events if isinstance(event, Camera)).cy)
    events = filtered(good, lambda image, _: np.vstack([image[:horizon], first[horizon:]]))
    assert [result.fault.cause for result in finals(good.play(events))] == [Distrust.STUCK] * 2


def test_a_rear_camera_is_named(good):
    loads = [event.load for event in good.events if isinstance(event, Frame)]
    results = good.play(good.changed(Frame, lambda f: f._replace(load=loads[-1 - f.number])))
    assert {result.fault.cause for result in results} == {Distrust.RECEDES}


@pytest.mark.parametrize("swapped", ["images", "odometry"])
def test_left_and_right_swapped_is_found_at_the_first_turn(good, swapped):
    def ned(sample):
        return sample._replace(pose=sample.pose._replace(y=-sample.pose.y, yaw=-sample.pose.yaw))

    mirror = filtered(good, lambda image, _: cv2.flip(image, 1))
    results = good.play(mirror if swapped == "images" else good.changed(Odometry, ned))
    assert results[-1].fault.cause is Distrust.MIRRORED


def test_odometry_whose_speed_goes_wrong_is_found(good):
    first = good.events[1 + 2 * good.frames[0]].pose

    def faster(sample):
        late = sample.stamp > good.frames[0] * TICK
        x, y, *_ = first.towards(sample.pose, 1.8 if late else 1.0)
        return sample._replace(pose=sample.pose._replace(x=x, y=y))

    assert good.play(good.changed(Odometry, faster))[-1].fault.cause is Distrust.SPEED


def test_it_recovers_by_itself_and_says_how_far_it_was_blind(good):
    spoilt = range(good.frames[0] - 25, good.frames[0] + 3)
    classifier = good.pipeline.classifier(good.junctions)
    assert labels(play(classifier, filtered(good, lens_cap, spoilt))) == ["unknown", LABELS[1]]
    (stretch,) = classifier.sampler.blindness.stretches
    assert [stretch.start / TICK, stretch.end / TICK] == pytest.approx(
        [spoilt[0], spoilt[-1]],
        abs=6,  # two samples
    )


def test_the_good_drive_draws_no_warning(good):
    classifier = good.pipeline.classifier()
    list(play(classifier, good.events))
    sampler = classifier.sampler
    assert [
        *classifier.dropped.counts,
        *sampler.blindness.metres,
        *sampler.calibration.notices,
    ] == []


@pytest.mark.parametrize("period", [5, 7], ids=["2 Hz", "1.4 Hz"])
def test_a_slow_camera_on_a_slow_vehicle_is_not_blind(good, period):
    stretch = period * 1.036 / 3  # Every third frame is kept, about 3 m apart.
    events = [
        e._replace(stamp=round(e.stamp * stretch)) if isinstance(e, Frame | Odometry) else e
        for e in good.changed(Frame, lambda frame: None if frame.number % 3 else frame)
    ]
    classifier = good.pipeline.classifier()
    assert labels(play(classifier, events)) == LABELS
    assert not classifier.sampler.blindness.metres


def test_a_dead_camera_and_one_too_slow_for_the_speed_are_told_apart():
    dead = [e for e in along(range(100)) if not (isinstance(e, Frame) and 40 < e.number < 70)]
    blind = []
    for events in (dead, along(range(0, 81, 8))):
        classifier = spy_classifier(source="topic")
        list(play(classifier, events))
        blind.append(classifier.sampler.blindness.metres)
    assert blind == [{NoFrame.NONE_CAME(): 30}, {NoFrame.TOO_SLOW(): 80}]


def test_a_side_that_is_mostly_hidden_is_not_ruled_out(good):
    final = good.play(filtered(good, covered(np.s_[415:])))[1]
    assert dict(final.ranking)["left_straight_right"] > 0.1
    assert dict(good.results[1].ranking)["left_straight_right"] < 0.07


def test_a_window_too_far_off_gives_unknown(good):
    pipeline = good.pipeline.varied(windows=Windows(l1=38, l2=50))
    early = list(pipeline.replay(good.folder, good.junctions))[2]
    assert early.fault.cause is Unreadable.OUT_OF_VIEW


@given(st.integers(0, 2**32))
def test_spreading_keeps_the_sum_and_never_makes_an_exit_less_likely(seed):
    rng = np.random.default_rng(seed)
    scores, visible = rng.dirichlet(np.ones(7)), rng.random(3)
    assert spread(scores, visible).sum() == pytest.approx(1)
    assert (ALLOWS @ spread(scores, visible) >= ALLOWS @ scores).all()
    assert spread(scores, np.ones(3)) == pytest.approx(scores)


def test_a_verdict_reaches_back_to_where_the_evidence_turned():
    suspicion = Suspicion()
    for stamp, weight in enumerate([0.5, -0.5, -0.5, 0.5, 0.5, 0.5, -0.5, -0.5, 0.2]):
        suspicion.add(weight, stamp, Distrust.BLURRED())
    assert [stamp for stamp in range(9) if suspicion.fault_at(stamp)] == [3, 4, 5]


def test_frames_too_far_apart_to_be_checked_are_not_answered_from(good):
    mount = CameraSettings(height=1.65, pitch=0, yaw=0)
    events = good.changed(Frame, lambda frame: None if frame.number % 4 else frame)
    fast = [
        shifted(e, 3 * e.pose.x, 3 * e.pose.y) if isinstance(e, Odometry) else e for e in events
    ]
    classifier = good.pipeline.varied(camera=mount).classifier(good.junctions)
    assert finals(play(classifier, fast))[0].fault.cause is NoFrame.TOO_SLOW


def test_the_first_bad_frame_stops_the_horizon(good):
    classifier, horizons = good.pipeline.classifier(), []
    classifier.on_horizon(horizons.append)
    list(play(classifier, filtered(good, lens_cap, range(20, 10**6))))
    assert 17 <= horizons[-1].frame <= 22


def test_the_horizon_does_not_wait_for_the_checks_of_a_trusted_camera(good, monkeypatch):
    classifier, published, was_out = good.pipeline.classifier(), set(), {}

    def spy(before, after, *rest, **named):
        was_out[after.point.stamp] = after.point.stamp in published
        return Pair(before, after, *rest, **named)

    monkeypatch.setattr(inspector, "Pair", spy)
    classifier.on_horizon(lambda horizon: published.add(horizon.stamp))
    list(play(classifier, good.events))
    in_time = [was_out[stamp] for stamp in published & was_out.keys()]
    assert len(in_time) > 20
    assert np.mean(in_time) > 0.8


def test_a_listener_that_raises_loses_no_check(good):
    heard = []

    def fail(horizon):
        heard.append(horizon)
        raise LookupError

    classifier = good.pipeline.classifier()
    classifier.on_horizon(fail)
    for event in good.events:
        with suppress(LookupError):
            classifier.push(event)
        assert not classifier.sampler.inspector.catch_up()
    assert len(heard) > 20
