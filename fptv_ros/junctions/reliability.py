"""Turns what the network believes of a junction into probabilities that hold at its range.

From afar, its belief is shared among many cells, so a little means much. From near, middling
belief is mostly in driveways, and it is too unsure of the class.
"""

import numpy as np

from .sighting import Sighting

RANGES = 15.0, 20.0, 30.0  # metres
PROBABILITIES = 0.0, 0.2, 0.5, 0.6, 0.8, 0.95, 1.0
# For each range: the belief that stands for each of those, and the power on the class scores.
BELIEFS = np.array(
    [
        [0.0, 0.55, 0.64, 0.75, 0.83, 0.92, 1.0],
        [0.0, 0.38, 0.41, 0.72, 0.83, 0.90, 1.0],
        [0.0, 0.20, 0.30, 0.36, 0.53, 0.80, 1.0],
    ]
)
CLASS_POWERS = 1.5, 1.45, 0.95


def calibrated(seen: Sighting, metres: float) -> Sighting:
    """Return a sighting from some metres away, as it is to be published."""
    beliefs = [np.interp(metres, RANGES, column) for column in BELIEFS.T]
    odds = seen.scores ** np.interp(metres, RANGES, CLASS_POWERS)
    probability = float(np.interp(seen.probability, beliefs, PROBABILITIES))
    return seen._replace(probability=probability, scores=odds / odds.sum())
