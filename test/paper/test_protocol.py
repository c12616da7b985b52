from collections import Counter

import numpy as np
import pytest

from fptv_ros.common.errors import FptvError
from fptv_ros.common.geometry import Pose
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits
from fptv_ros.junctions.result import Result
from fptv_ros.junctions.windows import Windows
from fptv_ros.offline.evaluation import replica
from fptv_ros.offline.evaluation.cases import Case
from fptv_ros.offline.evaluation.fusion import fused, mask_effect
from fptv_ros.offline.evaluation.protocol import fold_tables, run_folds

TURNS = {Exits.LEFT: 1.5, Exits.STRAIGHT: 0.0, Exits.RIGHT: -1.5}


def passage(place, truth, way):
    final = Result(place, "final", 0, 0, Pose(0, 0, 0), 0.0, TURNS[way], partial=False)
    return Case(place, place, truth, None, final)


IMAGES = {
    f"image-{exits.label}-{number}": exits
    for exits, count in zip(CLASSES, replica.IMAGES, strict=True)
    for number in range(count)
}
WAYS = {
    f"passage-{exits.label}-{number}": (exits, ways[number % len(ways)])
    for exits in CLASSES
    for ways in [[way for way in MANOEUVRES if way in exits]]
    for number in range(replica.PASSAGES)
}
PASSAGES = {place: passage(place, *both) for place, both in WAYS.items()}


@pytest.fixture(scope="module")
def run():
    """A T-Net that puts `left` first and the truth second, and an F-Net that is always right."""
    seen, driven = [], []

    def tnet(split):
        seen.append(split)
        return [np.eye(7)[0] * 0.6 + np.eye(7)[CLASSES.index(IMAGES[p])] * 0.4 for p in split.test]

    def fnet(split):
        driven.append(split)
        return [np.eye(3)[MANOEUVRES.index(WAYS[place][1])] for place in split.test]

    return list(run_folds(IMAGES, PASSAGES, tnet, fnet)), seen, driven


def test_each_place_is_in_one_part_of_each_of_five_different_folds(run):
    _, seen, driven = run
    for splits, places, sizes in ((seen, IMAGES, [206, 79, 125]), (driven, WAYS, [35, 14, 21])):
        assert len({tuple(split.test) for split in splits}) == 5
        for split in splits:
            assert sorted(place for part in split for place in part) == sorted(places)
            assert [len(part) for part in split] == sizes


def test_each_test_image_gets_a_test_passage_of_its_class_and_they_are_reused_evenly(run):
    for fold, seen, driven in zip(*run, strict=True):
        assert [case.place for case in fold.cases] == seen.test
        assert all(IMAGES[c.place] == WAYS[c.final.junction][0] == c.truth for c in fold.cases)
        uses = Counter(case.final.junction for case in fold.cases)
        assert sorted(uses) == sorted(case.place for case in fold.passages) == driven.test
        for exits in CLASSES:
            assert np.ptp([uses[place] for place in uses if WAYS[place][0] == exits]) <= 1


def test_the_tables_count_images_for_fusion_and_passages_for_fnet(run):
    cases = [case for fold in run[0] for case in fold.cases]
    lefts = sum(case.truth == Exits.LEFT for case in cases)
    mended = sum(WAYS[case.final.junction][1] != Exits.LEFT for case in cases)
    _, tnet, fnet, both = (row[1] for row in fold_tables(run[0])[0].rows)
    assert f"({lefts}/625)" in tnet
    assert "(105/105)" in fnet
    assert f"({lefts + mended}/625)" in both


def test_the_masks_effect_tells_an_unsure_fnet_from_a_wrong_one():
    unsure_of_right = np.array([0.06, 0.04, 0.9])
    left_then_right = np.array([0.6, 0.0, 0.4, 0, 0, 0, 0])
    cases = [
        fused(passage(str(number), way, way), left_then_right, unsure_of_right)
        for number, way in enumerate([Exits.RIGHT, Exits.RIGHT, Exits.LEFT])
    ]
    table = mask_effect(cases)
    assert "0 of 3" in table.title
    assert [row[2:] for row in table.rows] == [(0, 0), (2, 1), (2, 0)]


def test_images_come_from_all_over_the_window_and_from_no_passages_world(monkeypatch):
    monkeypatch.setattr(replica, "IMAGES", (3, 1, 1, 1, 1, 1, 2))
    monkeypatch.setattr(replica, "PASSAGES", 1)
    images, drives = list(replica.approaches(Windows(12, 20))), replica.passages()
    assert [sum(image.truth == exits for image in images) for exits in CLASSES] == [*replica.IMAGES]
    assert [item.scored[0].exits for item in drives] == [*CLASSES]
    assert len({image.place for image in images} | {item.drive.name for item in drives}) == 17
    distances = sorted(-image.d2i for image in images)
    assert 12 <= distances[0] < 15
    assert 17 < distances[-1] <= 20


def test_a_window_that_no_simulated_drive_reaches_is_refused():
    with pytest.raises(FptvError, match="no frame from 70 to 60 m"):
        next(replica.approaches(Windows(60, 70)))
