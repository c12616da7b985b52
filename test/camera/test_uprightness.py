"""A camera that is upside down."""

import cv2
import numpy as np
import pytest

from fptv_ros import Frame, open_drive
from fptv_ros.camera.calibration import BadMount
from fptv_ros.camera.ground import Soundings
from fptv_ros.camera.uprightness import Uprightness
from fptv_ros.offline.replay import play

FLAT = Soundings(np.full(5, 1.6), np.full(5, 0.8), np.full(5, 9.0))
ROUGH = FLAT._replace(depths=np.array([2.5, 2.8, 2.4, 2.7, 2.2]))
BARE = FLAT._replace(matches=np.zeros(5))


@pytest.mark.parametrize("motion", ["auto", "camera"])
@pytest.mark.parametrize("drive", ["00", "06"])
def test_real_frames_give_no_class_and_say_why(data, pipeline, drive, motion):
    events = open_drive(data / "kitti_odometry/sequences" / drive, motion=motion).events()
    inverted = (
        e._replace(load=lambda e=e: cv2.flip(e.load(), -1)) if isinstance(e, Frame) else e
        for e in events
    )
    classifier = pipeline.classifier(data / "junctions" / f"{drive}.csv")
    assert {result.label for result in play(classifier, inverted)} <= {"unknown"}
    causes = classifier.dropped.counts + classifier.sampler.blindness.metres
    assert causes.most_common(1)[0][0] == BadMount.INVERTED()


@pytest.mark.parametrize(
    ("stretches", "is_inverted"),
    [
        pytest.param([(ROUGH, FLAT)], True, id="the road overhead"),
        pytest.param([(BARE, ROUGH)], False, id="trees over bare asphalt"),
        pytest.param([(FLAT, FLAT)], False, id="a tunnel"),
        pytest.param([(BARE, FLAT), (FLAT, BARE)], False, id="out of a garage"),
        pytest.param([(FLAT, BARE), (BARE, FLAT)], False, id="into a garage"),
    ],
)
def test_the_verdict_after_ten_looks_at_each_stretch(stretches, is_inverted):
    uprightness = Uprightness()
    for below, above in stretches:
        for _ in range(10):
            uprightness.weigh(below, lambda _, above=above: above, np.eye(3))
    assert uprightness.is_inverted == is_inverted
