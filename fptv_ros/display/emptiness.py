"""Says why a run saw nothing, so that it is never taken for a drive with no junction."""

from fptv_ros.camera.lens import BadCalibration
from fptv_ros.common.events import SECOND
from fptv_ros.common.faults import Cause, Fault
from fptv_ros.motion.synchroniser import MAX_DELAY
from fptv_ros.pipeline import Classifier

STRAY_FAULTS = 5  # dropped inputs, such as frames before the first pose, that explain nothing


class Unseen(Cause):
    """Why no road was seen."""

    NO_LENS = "has no usable camera_info; give --camera-fov, or set camera.fov"
    CLOCKS = (
        "no frame could be used: the camera's clock is {:+.1f} s from the odometry's; "
        "stamp both from one clock"
    )
    DROPPED = "no frame could be used: {}"
    NO_INPUT = "no frame could be used: it has no frame or no pose that can be read"
    STILL = "the vehicle never moved, by its odometry, so no road was seen"
    NO_PASSING = "the images never show the vehicle moving; it stood still, or the video is frozen"


def is_skewed(lead: int) -> bool:
    """Whether the camera's stamps lead or lag the odometry's by more than a delay can explain."""
    return abs(lead) > 1.5 * MAX_DELAY


def why_nothing(classifier: Classifier) -> Fault | None:
    """Return why a finished run used no frame, or only the one that it started with."""
    sampler, counts, skew = classifier.sampler, classifier.dropped.counts.copy(), classifier.skew
    route = classifier.route
    if BadCalibration.MISSING() in counts and sampler.camera is None:
        return Unseen.NO_LENS()
    if sampler.used > 1:
        return None
    if skew is not None and is_skewed(skew) and not classifier.odometer:
        return Unseen.CLOCKS(skew / SECOND)
    if skew is not None and abs(route.now.distance) < 1 and counts.total() <= STRAY_FAULTS:
        return Unseen.NO_PASSING() if classifier.odometer else Unseen.STILL()
    counts.update(sample.fault for sample in list(route.samples) if sample.fault)
    return Unseen.DROPPED(counts.most_common(1)[0][0]) if counts else Unseen.NO_INPUT()
