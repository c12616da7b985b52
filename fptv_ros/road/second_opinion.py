"""Has the horizon's network judge a place too, as it errs in other ways than the reader."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import IS_JUNCTION
from fptv_ros.junctions.sighting import Lookout
from fptv_ros.junctions.tracker import MIN_FRAMES
from fptv_ros.motion.route import Place, Sample

RANGES = 9.0, 3.0  # metres before the centre, from which it is looked at
SLACK = 4.0  # metres by which the nearest frame may miss a range
FLOOR = 1e-3  # Neither network can rule a class out alone.


class SecondOpinion:
    """`say` is the horizon's weight, where the reader's is 1."""

    def __init__(self, lookout: Lookout, say: float) -> None:
        self._lookout, self._weight = lookout, say / (1 + say)

    def __call__(self, scores: Array, samples: Sequence[Sample], place: Place) -> Array:
        """Return the weighted geometric mean of the reader's scores and the horizon's."""
        plain = scores * ~IS_JUNCTION / scores[~IS_JUNCTION].sum()  # The horizon knows no bends.
        glances = (self._lookout.glance(seen, place.unit) for seen in _approaches(samples, place))
        opinions = [g.at(*place.centre[:2]).or_else(plain) for g in glances if not g.fault]
        if not opinions:
            return scores
        other = np.log(np.add(opinions, FLOOR)).mean(0)
        odds = (scores + FLOOR) ** (1 - self._weight) * np.exp(self._weight * other)
        return np.asarray(odds / odds.sum())


def _approaches(samples: Sequence[Sample], place: Place) -> list[list[Sample]]:
    """Return the samples up to each of `RANGES` that the approach has reached."""
    ahead = (-place.centre.to_local(*sample.pose[:2])[0] / place.unit for sample in samples)
    metres = np.array([*takewhile(lambda metres: metres > 0, ahead)])
    gaps = np.abs(metres[MIN_FRAMES - 1 :] - np.array(RANGES)[:, None])
    ends = {MIN_FRAMES + gap.argmin() for gap in gaps if (gap < SLACK).any()}
    return [list(samples[:end]) for end in sorted(ends)]
