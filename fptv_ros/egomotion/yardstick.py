"""Keeps the landmarks' ranges true to the camera's height, by how fast the road slides past."""

import math
from functools import partial

import numpy as np

from fptv_ros.camera.ground import MAX_SHIFT, STRIPS, Soundings, sound
from fptv_ros.camera.mount import Mount
from fptv_ros.camera.stride import half
from fptv_ros.camera.uprightness import Uprightness
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND

from .clearance import Clearance
from .view import View

# Where each band of road starts, over the nearest in view. Glare or a shadow may spoil one.
BANDS = np.array([1.0, 1.5, 2.2])
NEAR_BIAS = 0.7  # the power of that, by which a band's merit is divided
HIDDEN = 1.25  # If the road proves to start this many times further off, it was not sounded.
BASELINE = 0.2  # of a band's range, which is driven between two looks at it
MIN_SHIFT = 0.07  # of that range. A bonnet or a truck seems to shift less, as the body nods.
PATIENCE = (
    0.15,
    0.35,
    0.05,
    0.75,
    0.35,
    1.5,
)  # seconds between looks, in turn, while the scale is in doubt
# Of a sounding's weight, what is left after each later look. Faint road takes longer to add up.
MEMORY, LONG_MEMORY = 0.88, 0.98
KEPT = 24 * STRIPS
CHANCE_MATCH = 0.28
AGREEMENT = 0.1  # between two soundings, as a share
FIRM = 0.6  # the weight of agreeing soundings that fixes the scale; a good one has about 0.4
INERTIA = 0.15  # the weight on the landmarks being right
LOYALTY = 0.6  # more weight still, against a leap to another scale
GOOD_MERIT = 0.3  # the share of a band's strips that agree
LEARNING = 0.2  # of a band's merit, at each look
RETRY = 8  # looks, after which another band is tried anyway


class Yardstick:
    """Weighs soundings against the landmarks' steps. `is_set` says that some have agreed."""

    def __init__(self, view: View) -> None:
        self.is_set, self.uprightness = False, Uprightness()
        self._view = view
        self._turn, self._step = np.eye(3), np.zeros(3)  # since that view
        self._errors, self._weights = np.empty(0), np.empty(0)  # as logarithms, of the steps
        self._support, self._clearance = 0.0, Clearance()
        self._loyalty = 0.0  # the most support that the present scale has had, past what set it
        self._merits, self._looks = np.full(len(BANDS), GOOD_MERIT), 0

    def restart(self, view: View) -> None:
        """Take a view from which the moves that follow start."""
        self._view, self._turn, self._step = view, np.eye(3), np.zeros(3)

    def fade(self, share: float) -> None:
        """Leave a share of the weight on earlier soundings."""
        self._weights, self._support = self._weights * share, self._support * share
        self._loyalty *= bool(share)

    def advance(self, view: View, turn: Array, step: Array, level: Mount) -> float:
        """Take a move forwards, and return the factor by which its length should be corrected."""
        self._turn, self._step = turn @ self._turn, turn @ self._step + step
        before, turn, driven = self._view, self._turn, float(np.linalg.norm(self._step))
        starts = self._bands(view, level)
        best, *others = np.argsort(-self._merits / BANDS**NEAR_BIAS).tolist()
        if self._support > FIRM:
            is_due = driven > BASELINE * starts[best]
        else:  # What seems to have been driven may be far from the truth.
            waited = (view.stamp - before.stamp) / SECOND
            is_due = waited > PATIENCE[self._looks % len(PATIENCE)] or driven > MAX_SHIFT / 2
        if not is_due:
            return 1.0
        right, _, ahead = level.to_level @ half(turn).T @ self._step
        along = Mount(yaw=math.atan2(right, ahead)).to_level @ level.to_level
        self.restart(view)
        self.fade(MEMORY if self._support > FIRM else LONG_MEMORY)
        self._looks += 1
        for band in (best, others[self._looks % 3 // 2]):
            look = partial(sound, before.fine, view.fine, driven, turn, nearest=starts[band])
            soundings = look(along)
            if band == best:
                self.uprightness.weigh(soundings, look, along)
            error, merit = self._weigh(soundings, driven / (MIN_SHIFT * starts[band]))
            self._merits[band] += LEARNING * (merit - self._merits[band])
            if merit > GOOD_MERIT and self._looks % RETRY:
                break
        self.is_set = (self.is_set or self._support > FIRM) and not self.uprightness.is_inverted
        self._loyalty = max(self._loyalty, self._support - INERTIA - FIRM)
        self._errors -= error
        return math.exp(error)

    def _bands(self, view: View, level: Mount) -> Array:
        """Return the range at which each band starts."""
        nearest = self._clearance.nearest
        self._clearance.add(view, level)
        if self._clearance.nearest > HIDDEN * nearest:
            self.fade(0)
            self._merits[:] = GOOD_MERIT
        return np.asarray(BANDS * self._clearance.nearest)

    def _weigh(self, soundings: Soundings, max_depth: float) -> tuple[float, float]:
        """Return the error that most soundings agree on, and the share of these that do."""
        errors = -np.log(soundings.depths)
        found = (soundings.matches > 0) & (soundings.depths < max_depth)
        weights = (soundings.matches - CHANCE_MATCH) * (AGREEMENT / soundings.spread) ** 2
        self._errors = np.append(self._errors, errors[found])[-KEPT:]
        self._weights = np.append(self._weights, weights[found])[-KEPT:]
        error, self._support = _mode(
            np.append(self._errors, 0),
            np.append(self._weights, INERTIA),
            min(LOYALTY, self._loyalty),
        )
        return error, float(np.mean(found & (np.abs(errors - error) < 1.5 * soundings.spread)))


def _mode(values: Array, weights: Array, loyalty: float) -> tuple[float, float]:
    """Return the middle of the heaviest cluster, and its weight. `loyalty` favours that at 0."""
    crowds = (np.abs(values - values[:, None]) < AGREEMENT) @ weights
    mode = values[(crowds + loyalty * (np.abs(values) < AGREEMENT)).argmax()]
    for _ in range(3):
        near = weights * np.exp(-(((values - mode) / AGREEMENT / 1.5) ** 2) / 2)
        mode = near @ values / near.sum()
    return float(mode), float(near.sum())
