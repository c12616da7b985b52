"""Measures the camera's mount over a whole drive."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from fptv_ros.camera.calibration import MEASURED, BadMount, in_units
from fptv_ros.common.errors import DamagedDriveError
from fptv_ros.common.events import Announcement
from fptv_ros.common.faults import Fault
from fptv_ros.display.emptiness import why_nothing
from fptv_ros.pipeline import Classifier, Event

STEP = 100.0  # metres between readings of the running estimate, which remembers about as far

log = logging.getLogger(__name__)


def measure_mount(
    classifier: Classifier, events: Iterable[Event]
) -> tuple[dict[str, float | None], Fault | None]:
    """Return the values in metres and degrees, and why any of them is None.

    Each is the median over the drive, since the camera was last moved.
    """
    readings: dict[str, list[float]] = defaultdict(list)
    due, since = STEP, -1

    def read() -> None:
        nonlocal since
        sampler = classifier.sampler
        estimator = sampler.calibration.estimator
        if estimator.since != since:
            since = estimator.since
            readings.clear()
        if not sampler.inspector.trust.fault:
            for name, value in sampler.calibration.shown.items():
                readings[name].append(in_units(name, value))

    with suppress(DamagedDriveError):
        for event in events:
            if not isinstance(event, Announcement):
                classifier.push(event)
            if not 0 <= due - classifier.route.now.distance <= STEP:
                due = classifier.route.now.distance + STEP
                read()
    classifier.finish()
    read()
    values = {n: round(float(np.median(readings[n])), 2) if readings[n] else None for n in MEASURED}
    if classifier.odometer:
        log.warning("the height cannot be measured, as the motion comes from the camera itself")
    if {n for n, value in values.items() if value is None} <= (
        {"height"} if classifier.odometer else set()
    ):
        return values, None
    return values, why_nothing(
        classifier
    ) or classifier.sampler.inspector.fault or BadMount.ESTIMATING()


def parameter_file(values: dict[str, float | None]) -> str:
    """Return YAML for the node, with `auto` where a value is not known."""
    lines = (
        f"      {name}: {'auto' if value is None else value}" for name, value in values.items()
    )
    return "\n".join(["/**:", "  ros__parameters:", "    camera:", *lines])
