import threading

import pytest

from fptv_ros import Frame
from fptv_ros.camera.pixels import Undecodable
from fptv_ros.common.errors import BadMessageError, DamagedDriveError
from fptv_ros.common.events import InOrder
from fptv_ros.offline.foresight import MAX_FRAMES, with_foresight
from fptv_ros.offline.replay import play


def run(good, events, junctions=None, *, ahead):
    classifier, horizons = good.pipeline.classifier(junctions), []
    classifier.on_horizon(None if junctions else horizons.append)
    results = list(play(classifier, with_foresight(events, classifier) if ahead else events))
    return results, horizons, classifier.dropped.counts


@pytest.mark.parametrize("by_file", [True, False])
def test_working_ahead_changes_no_result(good, by_file):
    def corrupt():
        raise BadMessageError(Undecodable.CORRUPT())

    events = good.changed(Frame, lambda f: f._replace(load=corrupt) if f.number % 7 == 3 else f)
    junctions = good.junctions if by_file else None
    expected = run(good, events, junctions, ahead=False)
    assert expected[0]
    assert expected[2]
    assert run(good, events, junctions, ahead=True) == expected


def test_most_frames_are_decoded_on_other_threads_and_none_twice(good):
    loaded = []

    def noted(frame):
        def load():
            loaded.append((frame.number, threading.current_thread() is threading.main_thread()))
            return frame.load()

        return frame._replace(load=load)

    run(good, good.changed(Frame, noted), ahead=True)
    assert len(dict(loaded)) == len(loaded)
    assert sum(on_main for _, on_main in loaded) < len(loaded) / 3


def test_what_was_read_before_the_damage_comes_before_the_error(good):
    def damaged():
        yield from good.events[:50]
        raise DamagedDriveError("cut")

    got = []
    with pytest.raises(DamagedDriveError):
        got.extend(with_foresight(damaged(), good.pipeline.classifier()))
    assert list(map(type, got)) == list(map(type, good.events[:50]))


def test_few_frames_are_held_at_a_standstill(good):
    frames = iter([Frame(stamp, stamp, list) for stamp in range(1000)])
    next(with_foresight(frames, good.pipeline.classifier()))
    assert next(frames).number <= MAX_FRAMES + 1


def test_frames_that_depend_on_each_other_are_left_alone(good):
    events = good.changed(Frame, lambda frame: frame._replace(load=InOrder(frame.load)))
    assert list(with_foresight(events, good.pipeline.classifier())) == events
