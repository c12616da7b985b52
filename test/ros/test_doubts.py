"""A junction file that cannot be followed says so, and gives no junction in a wrong place."""

import pytest
from towns import STREET, degrees, way, with_gps, write_map

from fptv_ros import CameraSettings, Frame, Windows, open_drive
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.file import JunctionFile, read_junctions
from fptv_ros.junctions.sources.accountable import Astray
from fptv_ros.offline.drives.bag import BagDrive
from fptv_ros.offline.playback.stamping import by_stamp
from fptv_ros.offline.replay import play
from fptv_ros.pipeline import Classifier
from support import TICK, Spy, along, assert_same, finals, spy_classifier


@pytest.mark.parametrize(("lost", "passed"), [((), [30, 70]), ((50,), [30]), (range(2, 90, 3), [])])
def test_live_frame_numbers_are_believed_until_a_frame_is_lost(lost, passed):
    file = JunctionFile("frame", [Entry("a", (30,)), Entry("b", (70,))])
    classifier = Classifier(Spy(), Windows(), CameraSettings(), file, live=True)
    counter = iter(range(90))
    events = [
        event._replace(number=next(counter)) if isinstance(event, Frame) else event
        for event in along(range(90))
        if getattr(event, "number", None) not in lost
    ]
    assert [result.centre.x for result in finals(play(classifier, events))] == passed
    assert classifier.doubt == (Astray.FRAMES_LOST() if lost else None)


def test_a_file_by_frame_becomes_its_like_by_stamp(good, tmp_path):
    stamped = by_stamp(good.junctions, BagDrive(good.bag), tmp_path)
    assert read_junctions(stamped).kind == "stamp"
    assert_same(list(good.pipeline.replay(good.folder, stamped)), good.results)


def test_stamping_measures_no_motion_from_the_camera(good, video, tmp_path):
    stamped = by_stamp(good.junctions, open_drive(video), tmp_path)  # It has no lens to do so with.
    frames = [entry.position[0] for entry in read_junctions(good.junctions).entries]
    assert [e.position[0] for e in read_junctions(stamped).entries] == [n * TICK for n in frames]


@pytest.mark.parametrize(("kind", "unit"), [("frame", 1), ("stamp", TICK)])
def test_a_junction_inside_a_gap_of_odometry_is_counted_and_not_placed(kind, unit):
    classifier = spy_classifier(kind, [(55 * unit,), (110 * unit,)])
    events = [e for e in along(range(130)) if not 40 * TICK < getattr(e, "stamp", 0) < 70 * TICK]
    assert [(r.junction, r.centre.x) for r in finals(play(classifier, events))] == [("j1", 110)]
    assert classifier.dropped.counts[Astray.IN_GAP()] == 1


def test_points_that_are_all_far_away_are_named_until_one_is_near():
    classifier, events = spy_classifier("x,y", [(1100, 0), (456_000, 5_430_000)]), along(range(160))
    list(play(classifier, events[:100]))
    assert classifier.doubt.cause is Astray.FAR
    list(play(classifier, events[100:]))
    assert classifier.doubt is None


@pytest.mark.parametrize(("north", "doubt"), [(0, None), (500, Astray.OFF_MAP())])
def test_a_vehicle_that_is_off_its_map_is_told_so(tmp_path, north, doubt):
    write_map(tmp_path, [way(STREET, (-50, north), (200, north))])
    classifier = Classifier(
        Spy(), Windows(), CameraSettings(), read_junctions(tmp_path / "town.osm")
    )
    list(play(classifier, with_gps(along(range(80)), degrees([(x, 0) for x in range(80)]))))
    assert classifier.doubt == doubt
