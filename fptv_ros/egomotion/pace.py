"""What landmarks say of the length of a step, and of standing still."""

import numpy as np

from fptv_ros.common.arrays import Array

from .landmarks import USUAL_NEARNESS, Landmarks
from .move import Move

# All in pixels.
UNMOVED = 0.35
MAX_SHAKE = 2.0  # of the whole image while the vehicle stands
CLEAR = 1.0  # parallax that is not noise
AMPLE = 4.0  # parallax past which a landmark counts for no more

MIN_WITNESSES = 5  # landmarks
STILL_SHARE = 0.35  # of the near landmarks. The rest may be hidden by traffic, or be traffic.


def has_moved(landmarks: Landmarks, pixels: Array) -> Array:
    """Return which landmarks are not where they were."""
    return np.asarray(np.hypot(*(pixels - landmarks.pixels).T) > UNMOVED)


def stands(landmarks: Landmarks, pixels: Array) -> bool:
    """Return whether the scene that was passing has stopped."""
    flow = (pixels - landmarks.pixels)[landmarks.parallax > CLEAR]
    if len(flow) < MIN_WITNESSES:
        return False
    shake = np.median(flow, 0)
    shakes = [np.zeros(2), *[shake] * bool(np.hypot(*shake) < MAX_SHAKE)]
    still = max((np.hypot(*(flow - each).T) < UNMOVED).sum() for each in shakes)
    return bool(still >= max(MIN_WITNESSES, STILL_SHARE * len(flow)))


def opens_out(move: Move) -> bool:
    """Return whether the scene passes on both sides, which crossing traffic does not."""
    sides = move.is_right[move.fits & (move.parallax > CLEAR)]
    return bool(min(sides.sum(), (~sides).sum()) >= MIN_WITNESSES / 2)


def measure_step(landmarks: Landmarks, move: Move) -> float | None:
    """Return the step that the landmarks of known range give, if there are enough."""
    # Weights that favoured either parallax over the other would shrink or grow each step.
    weights = np.clip(landmarks.parallax * move.parallax, 0, AMPLE**2) * move.fits
    if (weights > CLEAR**2).sum() < MIN_WITNESSES:
        return None
    steps = move.before[weights > 0] / landmarks.nearness[weights > 0]
    order = steps.argsort()
    running = weights[weights > 0][order].cumsum()
    return float(steps[order][running.searchsorted(running[-1] / 2)])


def guess_step(move: Move) -> float:
    """Return the step if the scene is as near as most streets are."""
    return float(np.median(move.before[move.fits]).clip(0)) / USUAL_NEARNESS


def ranged(pixels: Array, move: Move, step: float) -> Landmarks:
    """Return the landmarks that a move explains, at their pixels in its second view."""
    return Landmarks(pixels, move.after / step, move.parallax).where(move.fits)
