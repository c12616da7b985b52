"""The debug view, for both the node and `fptv replay --video`."""

import textwrap
from collections.abc import Sequence

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits
from fptv_ros.junctions.horizon import Horizon
from fptv_ros.junctions.result import Result
from fptv_ros.pipeline import Classifier

from .drawing import ALARM, BACKGROUND, DRIVEN, EXIT, FAINT, OTHER_GROUND, TEXT, write
from .frame import draw_frame
from .maps import LEGEND, draw_horizon
from .words import describe_blindness, describe_mount

WIDTH, HEIGHT = 1080, 560
FRAME, MAP = (740, 260), 400  # pixels; the map, which is this high, is beside the frame
LINGER = 10.0  # metres past the last window for which a final result stays up
FRESH = SECOND // 2  # for which a horizon does


class DebugView:
    """The frame, the map and the junctions ahead; the camera's state; and the present result."""

    def __init__(self) -> None:
        self._result: Result | None = None
        self._horizon: Horizon | None = None

    def remember(self, result: Result) -> None:
        """Show a result while the vehicle is at its junction."""
        self._result = result

    def look_ahead(self, horizon: Horizon) -> None:
        """Show a horizon while it is fresh."""
        self._horizon = horizon

    def draw(self, classifier: Classifier) -> Array:
        """Return a BGR image."""
        self._forget(classifier)
        canvas = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        canvas[:] = BACKGROUND
        _paste(canvas[: FRAME[1], : FRAME[0]], draw_frame(classifier, self._horizon, FRAME))
        _camera(canvas[FRAME[1] :, : FRAME[0]], classifier)
        _windows(canvas[365:, : FRAME[0]], classifier)
        _horizon(canvas[:, FRAME[0] :], self._horizon)
        if self._result:
            _result(canvas[410:, : FRAME[0]], self._result, classifier)
        return canvas

    def _forget(self, classifier: Classifier) -> None:
        now, result = classifier.route.now, self._result
        if self._horizon and abs(now.stamp - self._horizon.stamp) > FRESH:
            self._horizon = None
        is_over = result and result.junction not in classifier.passages.open
        if is_over and result and now.pose.gap(result.centre) > classifier.windows.l4 + LINGER:
            self._result = None


def _paste(panel: Array, image: Array | None) -> None:
    """Put an image in the middle of a panel. One that is too wide loses its sides."""
    if image is not None:
        cut = max(0, image.shape[1] - panel.shape[1]) // 2
        image = image[:, cut : cut + panel.shape[1]]
        top, left = ((panel.shape[axis] - image.shape[axis]) // 2 for axis in (0, 1))
        panel[top : top + image.shape[0], left : left + image.shape[1]] = image


def _camera(panel: Array, classifier: Classifier) -> None:
    sampler, samples = classifier.sampler, classifier.route.samples
    if blind := sampler.blindness.now:
        trouble = describe_blindness(blind.metres, blind.fault)
    else:
        trouble = str(samples[-1].fault or "") if samples else "no frame yet"
    for row, line in enumerate(textwrap.wrap(f"camera: {trouble or 'trusted'}", 95)[:2]):
        write(panel, line, 12, 20 + 17 * row, ALARM if trouble else TEXT)
    if classifier.recipe.needs_geometry:
        write(panel, f"calibration: {sampler.calibration.state.value}", 12, 56)
        parts = describe_mount(sampler.calibration).split(", ")
        for row in range(2):
            write(panel, ", ".join(parts[3 * row : 3 * row + 3]), 12, 73 + 16 * row, FAINT, 0.42)


def _horizon(panel: Array, horizon: Horizon | None) -> None:
    _paste(panel[:MAP], draw_horizon(horizon, MAP) if horizon else None)
    for index, (name, colour) in enumerate(LEGEND.items()):
        x, y = 8 + 116 * (index % 3), MAP + 20 + 18 * (index // 3)
        cv2.rectangle(panel, (x, y - 10), (x + 12, y + 1), colour, -1)
        cv2.rectangle(panel, (x, y - 10), (x + 12, y + 1), FAINT)
        write(panel, name, x + 18, y, FAINT)
    if not (horizon and horizon.junctions):
        write(panel, f"ahead: {'no junction' if horizon else 'not known'}", 8, MAP + 70)
        return
    write(panel, "ahead, with the probability of a junction:", 8, MAP + 70)
    for row, junction in enumerate(horizon.junctions[:4]):
        text = (
            f"{junction.ahead:2.0f} m  {junction.probability:.2f}  {junction.label}  {junction.id}"
        )
        write(panel, text, 8, MAP + 90 + 18 * row, EXIT, 0.42)


def _windows(panel: Array, classifier: Classifier) -> None:
    windows, right = classifier.windows.scaled(classifier.route.unit), panel.shape[1] - 12
    span = -windows.reach - 5, windows.l4 + 5

    def column(d2i: float) -> int:
        return round(float(np.interp(d2i, span, (12, right))))

    cv2.line(panel, (12, 25), (right, 25), FAINT)
    for name, start, end, colour in (
        ("T-Net", -windows.l2, -windows.l1, OTHER_GROUND),
        ("F-Net", -windows.l3, windows.l4, DRIVEN),
    ):
        cv2.rectangle(panel, (column(start), 15), (column(end), 35), colour, -1)
        write(panel, f"{name} {start:+g} to {end:+g} m", column(start) + 6, 30)
    write(panel, "centre", column(0) - 20, 10, FAINT, 0.42)
    cv2.line(panel, (column(0), 13), (column(0), 18), TEXT, 2)
    for passage in classifier.passages.open.values():
        cv2.circle(panel, (column(passage.d2i), 7), 6, EXIT, -1, cv2.LINE_AA)


def _result(panel: Array, result: Result, classifier: Classifier) -> None:
    pose = classifier.route.now.pose
    side = "ahead" if pose.to_local(*result.centre[:2])[0] > 0 else "behind"
    where = f"{result.junction}, {pose.gap(result.centre):.0f} m {side}"
    write(panel, f"{where}, {result.stage}: {result.label}", 12, 16, EXIT, 0.5)
    write(panel, textwrap.shorten(result.reason, 95), 12, 36, ALARM)
    _bars(panel, 12, "T-Net", CLASSES, result.tnet)
    _bars(panel, 258, "F-Net", MANOEUVRES, result.fnet)
    _bars(panel, 505, "fused", CLASSES, result.scores if result.stage == "final" else None)


def _bars(
    panel: Array, left: int, title: str, classes: Sequence[Exits], scores: Sequence[float] | None
) -> None:
    if not scores:
        return
    write(panel, title, left, 38)
    for index, (exits, score) in enumerate(zip(classes, scores, strict=True)):
        row = 55 + 14 * index
        write(panel, exits.label, left, row, FAINT, 0.42)
        cv2.rectangle(panel, (left + 128, row - 9), (left + 128 + round(60 * score), row), EXIT, -1)
        write(panel, f"{score:.2f}", left + 194, row, scale=0.42)
