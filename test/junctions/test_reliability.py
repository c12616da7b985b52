"""The correction of probabilities by range."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fptv_ros import Pose
from fptv_ros.junctions.reliability import calibrated
from fptv_ros.junctions.sighting import Sighting

SCORES = np.array([0, 0, 0, 0.1, 0.5, 0.15, 0.25])
beliefs, ranges = st.floats(0, 1), st.floats(0, 60)


def published(belief, metres):
    return calibrated(Sighting(Pose(0, 0, 0), np.eye(2), belief, SCORES, np.zeros(3)), metres)


@given(beliefs, beliefs, ranges)
def test_more_belief_is_never_a_lower_probability(one, other, metres):
    lower, higher = (published(belief, metres).probability for belief in sorted((one, other)))
    assert 0 <= lower <= higher + 1e-12
    assert higher <= 1


@given(beliefs, ranges, ranges)
def test_one_belief_is_worth_no_less_from_further_off(belief, one, other):
    near, far = (published(belief, metres).probability for metres in sorted((one, other)))
    assert near <= far + 1e-12


@given(ranges)
def test_the_classes_keep_their_order_and_their_sum(metres):
    scores = published(0.9, metres).scores
    assert scores.argsort(kind="stable").tolist() == SCORES.argsort(kind="stable").tolist()
    assert scores.sum() == pytest.approx(1)
