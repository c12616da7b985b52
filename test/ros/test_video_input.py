"""Video packets into the real node."""

import pytest

from filming import packets
from fptv_ros import Frame
from support import LABELS, require

require("rclpy")
require("vision_msgs")
pytest.importorskip("foxglove_msgs")
pytest.importorskip("ffmpeg_image_transport_msgs")
from fptv_ros.offline.playback.publisher import EventPublisher  # noqa: E402
from fptv_ros.ros.topics import default_topic, message_class, pack_pixels  # noqa: E402
from live import ROOMY, live, wait_for_finals  # noqa: E402
from recording import Messages  # noqa: E402

M = Messages(message_class, pack_pixels)
TOPIC = default_topic("image/compressed")


@pytest.mark.parametrize(("kind", "codec"), [("CompressedVideo", "h264"), ("FFMPEGPacket", "h265")])
def test_the_node_joins_a_stream_and_gives_the_classes(good, observer, kind, codec):
    data = dict(packets([step.frame.load() for step in good.steps], codec))
    others = EventPublisher(observer, names=("camera_info", "odometry"))
    camera = observer.create_publisher(type(M.packet(kind, 0, b"", codec)), TOPIC, 500)
    with live(observer, ROOMY) as listener:
        listener.spin_until(lambda: others.matched and camera.get_subscription_count(), "the node")
        others.publishers["camera_info"].publish(others.camera_info(0, good.events[0]))
        for event in good.events[1:]:
            if not isinstance(event, Frame):
                others.publish(event)
            elif event.number >= 9:
                camera.publish(M.packet(kind, event.stamp, data[event.number], codec))
                listener.spin_for(0.01)
        assert wait_for_finals(listener, 2) == LABELS
    assert [count for key, count in listener.values.items() if "key frame" in key] == ["3"]


def test_a_node_with_no_video_packages_runs_and_names_them_when_needed(
    observer, tmp_path, monkeypatch
):
    message = M.packet("CompressedVideo", 1, b"\0", "h264")
    for name in ("av", "foxglove_msgs", "ffmpeg_image_transport_msgs"):
        (tmp_path / f"{name}.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with live(observer, ROOMY) as listener:
        assert "install" not in listener.status
        observer.create_publisher(type(message), TOPIC, 1)
        listener.spin_until(lambda: "-foxglove-msgs" in listener.status, "what to install")
