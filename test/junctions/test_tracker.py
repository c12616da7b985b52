"""The tracker and the horizon, with a lookout that sees what each test tells it to."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fptv_ros import Announcement, Frame, Odometry, Pose
from fptv_ros.junctions.recipe import Reading
from fptv_ros.junctions.sighting import Sighting
from fptv_ros.offline.replay import play
from fptv_ros.road.visibility import Unreadable
from support import TICK, Spy, along, finals, spy_classifier

T_JUNCTION, PLAIN_ROAD = np.eye(7)[5], np.eye(7)[1]


class Seer(Spy):
    """`belief` gives the probability of the junction at x = 70 from the metres still to go."""

    ground_map = fault = None
    sees = T_JUNCTION

    def __init__(self, belief, reads=T_JUNCTION, jitter=lambda: 0.0):
        super().__init__(reads_inside=True)
        self.lookout, self.belief, self.reads, self.jitter = self, belief, reads, jitter

    def read(self, samples, place):
        return Reading(self.reads)

    def glance(self, samples, unit):
        self.pose, self.unit = samples[-1].pose, unit
        return copy(self)

    def at(self, x, y):
        probability = self.belief(70 - self.pose.x)
        return Sighting(Pose(x, y, 0), np.eye(2), probability, self.sees, np.array([1.5, 0, -1.5]))

    def sightings(self):
        seen = self.at(70 + self.jitter(), self.jitter())
        return [seen] if -6 < 70 - self.pose.x < 36 and seen.probability > 0.1 else []


def run(seer, events=None, **options):
    classifier, horizons = spy_classifier(spy=seer, **options), []
    classifier.on_horizon(horizons.append)
    return list(play(classifier, events or along(range(120)))), horizons


def ids(horizons):
    return {junction.id for horizon in horizons for junction in horizon.junctions}


@given(st.integers(0, 2**32))
def test_a_flickering_junction_keeps_one_id_to_its_final_result(seed):
    rng = np.random.default_rng(seed)
    seer = Seer(
        lambda gap: 0.0 if gap > 15 and gap % 4 == 0 else 0.9, jitter=lambda: rng.uniform(-2, 2)
    )
    results, horizons = run(seer)
    assert ids(horizons) == {"detected-1"}
    assert [(r.junction, r.stage) for r in results] == [
        ("detected-1", "early"),
        ("detected-1", "final"),
    ]
    assert results[1].centre.x == pytest.approx(70, abs=2)


@pytest.mark.parametrize(
    ("belief", "from_afar", "from_near"), [(0.4, 0.52, 0.15), (0.7, 0.84, 0.55), (1.0, 1.0, 1.0)]
)
def test_a_probability_is_raised_from_afar_and_lowered_from_near(belief, from_afar, from_near):
    classifier, said = spy_classifier(spy=Seer(lambda _: belief)), {}
    for event in along(range(60)):
        classifier.push(event)
        tracker = classifier._tracker
        for track in tracker.tracks:
            said[70 - tracker.glance.pose.x] = track.calibrated(tracker.glance).probability
    assert [said[26], said[14]] == pytest.approx([from_afar, from_near], abs=0.02)


@pytest.mark.parametrize(("belief", "listed"), [(0.18, set()), (0.26, {"detected-1"})])
def test_a_faint_junction_is_listed_from_the_documented_probability(belief, listed):
    assert ids(run(Seer(lambda _: belief))[1]) == listed


def test_the_class_is_softened_from_afar_and_sharpened_from_near():
    seer = Seer(lambda _: 0.9)
    seer.sees = 0.7 * T_JUNCTION + 0.3 * np.eye(7)[6]
    said = {70 - h.frame: h.junctions[0].confidence for h in run(seer)[1] if h.junctions}
    assert [said[32], said[14]] == pytest.approx([0.69, 0.78], abs=0.01)


@pytest.mark.parametrize(("before", "after", "held"), [(0.5, 0.9, 0.9), (0.9, 0.5, 0.66)])
def test_a_track_believes_at_once_and_doubts_by_degrees(before, after, held):
    classifier = spy_classifier(spy=Seer(lambda gap: before if gap > 18 else after))
    list(map(classifier.push, along(range(53))))
    (track,) = classifier._tracker.tracks
    assert track.sighting.probability == pytest.approx(held)


def test_a_track_follows_a_corrected_place():
    seer = Seer(lambda gap: 0.5 if gap > 18 else 0.9, jitter=lambda: 4.0 * (seer.pose.x < 52))
    _, horizons = run(seer)
    first = next(h.junctions[0] for h in horizons[40:] if h.junctions[0].left < 3.9)
    assert first.left == pytest.approx(0.49, abs=0.01)


@pytest.mark.parametrize(("belief", "stages"), [(0.72, []), (0.78, ["early", "final"])])
def test_windows_open_at_the_documented_probability(belief, stages):
    results, horizons = run(Seer(lambda _: belief))
    assert [result.stage for result in results] == stages
    said = next(h.junctions[0].probability for h in horizons if h.frame == 60)
    assert (said >= 0.6) == bool(stages)


@pytest.mark.parametrize("usual", [0.0, 0.5])
@pytest.mark.parametrize("at", [10, 8, 6])
def test_one_frame_alone_opens_no_window(usual, at):
    results, horizons = run(Seer(lambda gap: 0.99 if gap == at else usual))
    assert max(j.probability for horizon in horizons for j in horizon.junctions) > 0.9
    assert results == []


@pytest.mark.parametrize("change", [{}, {"picture": None}], ids=["made anew", "rejected"])
def test_a_revised_sample_is_not_counted_again(change):
    classifier = spy_classifier(spy=Seer(lambda gap: 0.9 if gap > 33 else 0.4))
    list(map(classifier.push, along(range(41))))
    (track,) = classifier._tracker.tracks
    before, samples = track.sighting.probability, classifier.route.samples
    samples[-1] = replace(samples[-1], **change)
    classifier._tracker.update(classifier.route)
    assert track.sighting.probability == before
    assert 0.41 < before < 0.9


def test_the_horizon_does_not_wait_for_a_window_to_be_read():
    seer, order = Seer(lambda _: 0.9), []
    classifier = spy_classifier(spy=seer)
    seer.read = lambda *_: order.append(classifier.route.now.stamp) or Reading(T_JUNCTION)
    classifier.on_horizon(lambda horizon: order.append(-horizon.stamp))
    list(play(classifier, along(range(120))))
    reads = [index for index, stamp in enumerate(order) if stamp > 0]
    assert [order[index - 1] for index in reads] == [-order[index] for index in reads] != []


def test_a_listener_that_raises_loses_no_junction():
    def listen(horizon):
        if horizon.frame == 70:
            raise LookupError

    classifier, results = spy_classifier("frame", [(70,)], spy=Seer(lambda _: 0.0)), []
    classifier.on_horizon(listen)
    for event in along(range(120)):
        with suppress(LookupError):
            results += classifier.push(event)
    assert [result.stage for result in results] == ["early", "final"]


def test_a_sighting_that_fades_just_leaves_the_horizon():
    results, horizons = run(Seer(lambda gap: 0.9 * (gap > 18)))
    assert (results, ids(horizons[:55]), ids(horizons[56:])) == ([], {"detected-1"}, set())


@pytest.mark.parametrize(("reads", "stages"), [(T_JUNCTION, ["final"]), (PLAIN_ROAD, [])])
def test_a_late_sighting_gives_a_final_result_only_if_it_is_a_junction(reads, stages):
    results, _ = run(Seer(lambda gap: 0.9 * (gap < 3), reads))
    assert [result.stage for result in results] == stages


def test_a_junction_too_near_the_start_is_not_called_clear_road():
    _, horizons = run(Seer(lambda _: 0.9), along(range(60, 90)))
    assert horizons
    assert min(horizon.pose.x for horizon in horizons) >= 70


def test_a_successor_is_wanted_only_between_junctions():
    classifier, busy = spy_classifier(spy=Seer(lambda gap: 0.9 * (gap < 25))), []
    for event in along(range(100)):
        classifier.push(event)
        busy += [classifier.route.now.pose.x] * (not classifier.is_between_junctions)
    assert set(busy) >= set(range(47, 81))
    assert 45 <= min(busy) < max(busy) < 85


def test_a_junction_just_past_a_restart_is_not_detected():
    events = along([x - 500 * (x < 63) for x in range(120)])
    assert run(Seer(lambda _: 0.9), events)[0] == []


@pytest.mark.parametrize("belief", [0.9, 0.0])
def test_a_known_junction_is_on_the_horizon_once_under_its_own_id(belief):
    _, horizons = run(Seer(lambda _: belief), kind="x,y", positions=[(72.0, 1.0)])
    (junction,) = next(horizon for horizon in horizons if horizon.frame == 50).junctions
    assert (junction.id, junction.ahead, junction.left, junction.probability) == ("j0", 22, 1, 1)
    assert junction.label == ("left_right" if belief else "straight")


@pytest.mark.parametrize("frame", [42, 50, 58])
def test_a_known_junction_grows_likelier_with_the_camera_s_belief(frame):
    def score(belief):
        _, horizons = run(Seer(lambda _: belief), along(range(60)), kind="x,y", positions=[(70, 0)])
        return dict(next(h for h in horizons if h.frame == frame).junctions[0].ranking)[
            "left_right"
        ]

    scores = [score(belief) for belief in np.arange(0.05, 1, 0.05)]
    assert scores == sorted(set(scores))


def test_an_announced_junction_is_on_the_horizon_under_its_id():
    _, horizons = run(Seer(lambda _: 0.9), [Announcement(0, 70, 0), *along(range(120))])
    assert ids(horizons[40:]) == {"announced-1"}


def test_the_horizon_goes_on_at_a_standstill_and_stops_while_blind():
    events = along([*range(55), *[55] * 50, *range(55, 120)])
    events = [e for e in events if not (isinstance(e, Frame) and e.number > 110)]
    _, horizons = run(Seer(lambda _: 0.9), events)
    assert [horizon.junctions[0].ahead for horizon in horizons if 55 <= horizon.frame < 105] == [
        15
    ] * 50
    assert horizons[-1].frame == 110


@pytest.mark.parametrize(("hertz", "published"), [(9.65, 96), (15, 75), (30, 100), (60, 100)])
def test_the_horizon_comes_at_the_camera_s_rate_up_to_10_hz(hertz, published):
    events = [
        e._replace(stamp=round(e.stamp * 10 / hertz)) if isinstance(e, Frame | Odometry) else e
        for e in along(np.arange(11 * hertz) * 10 / hertz)
    ]
    _, horizons = run(Seer(lambda _: 0.0), events)
    assert sum(h.stamp >= 10 * TICK for h in horizons) == pytest.approx(published, abs=2)


def test_nothing_is_detected_where_the_ground_is_no_street():
    seer = Seer(lambda _: 0.9)
    seer.fault = Unreadable.NO_ROAD()
    classifier = spy_classifier(spy=seer)
    assert not list(play(classifier, along(range(120))))
    assert classifier.dropped.latest == seer.fault


@pytest.mark.parametrize("start", range(46, 68, 3))
def test_a_gap_in_the_frames_gives_no_second_id(start):
    events = [
        e for e in along(range(120)) if not (isinstance(e, Frame) and 0 <= e.number - start < 9)
    ]
    results, horizons = run(Seer(lambda _: 0.9), events)
    assert ids(horizons) == {"detected-1"}
    assert [result.junction for result in finals(results)] in ([], ["detected-1"])


def test_no_horizon_is_given_on_road_that_is_driven_again_after_reversing():
    _, horizons = run(
        Seer(lambda _: 0.9), along([*range(110), *range(110, 55, -1), *range(55, 130)])
    )
    assert not [h for h in horizons if h.frame > 110 and h.pose.x < 100]
    assert horizons[-1].pose.x == 129


def test_a_faded_track_does_not_take_over_a_sure_one():
    class Doubled(Seer):
        def sightings(self):
            gap = 70 - self.pose.x
            xs = [80] if gap > 28 else [70] if gap > 16 else [73] if gap > 12 else [76.5]
            return [self.at(x, 0) for x in xs if -6 < gap < 36]

    horizons = run(Doubled(lambda gap: 0.9))[1]
    likely = {j.id for horizon in horizons[48:66] for j in horizon.junctions if j.probability > 0.5}
    assert likely == {"detected-2"}
