"""The turns that images show, against odometry's."""

import math

import pytest

from fptv_ros.camera.turns import Agreement, Turns


def verdicts(seen, reported):
    """Compare some degrees for each pair, between two straight stretches."""
    turns, straight = Turns(), [(0, 0)] * 6
    pairs = [*straight, *zip(seen, reported, strict=True), *straight]
    return {turns.compare(stamp, *map(math.radians, pair)) for stamp, pair in enumerate(pairs)}


@pytest.mark.parametrize("way", [1, -1])
def test_one_pair_that_slips_in_a_sharp_turn_is_no_disagreement(way):
    found = verdicts([way * 9, way * 2, way * 3], [way * 14, way * 16, way * 3])
    assert not found & {Agreement.DIFFERENT, Agreement.OPPOSITE}


@pytest.mark.parametrize(
    ("seen", "reported", "verdict"),
    [
        ([3, 3, 3], [12, 12, 12], Agreement.DIFFERENT),
        ([12, 12], [0, 0], Agreement.DIFFERENT),
        ([-4, -4], [4, 4], Agreement.OPPOSITE),
    ],
)
def test_other_turns_disagree(seen, reported, verdict):
    assert verdict in verdicts(seen, reported)


@pytest.mark.parametrize(("seen", "jump"), [(0.1, 20), (-0.1, 20), (2, 40), (2, 170)])
def test_a_jump_in_the_heading_is_not_taken_for_a_slip(seen, jump):
    assert Agreement.DIFFERENT in verdicts([seen, seen], [jump, seen])
