"""The real node, with a camera and nothing else."""

from fptv_ros import Odometry
from support import LABELS, require

require("rclpy")
require("vision_msgs")
from fptv_ros.offline.playback.publisher import EventPublisher  # noqa: E402
from live import ROOMY, live, send, wait_for_finals  # noqa: E402


def test_the_camera_gives_the_motion_when_asked_to(good, observer):
    publisher = EventPublisher(observer, names=("image", "camera_info"))
    asked = {"motion_source": "camera", "junctions": str(good.junctions), "input_timeout": 3.0}
    with live(observer, ROOMY | asked) as listener:
        send(listener, publisher, good.changed(Odometry, lambda _: None))
        assert wait_for_finals(listener, 2) == LABELS
        listener.spin_until(lambda: listener.drained, "the node to finish")
    assert "assumed height" in listener.values["motion source"]
    assert "m (assumed), pitch" in listener.values["camera mount"]
    assert "not in use" in listener.values["odometry"]
    assert "odometry" not in listener.status
