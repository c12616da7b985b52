"""The real node, in its own process, over real DDS."""

import array
import signal
import subprocess
import sys

import cv2
import pytest

from fptv_ros import Announcement, Camera, Frame, Odometry
from fptv_ros.messages.to_events import stamp_of
from fptv_ros.offline.drives.bag import BagDrive
from support import LABELS, TICK, assert_same, finals, fptv, require

require("rclpy")
require("vision_msgs")
from lifecycle_msgs.msg import Transition  # noqa: E402
from lifecycle_msgs.srv import ChangeState  # noqa: E402
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy  # noqa: E402

from fptv_ros.offline.playback.processes import node_command, player_command, running  # noqa: E402
from fptv_ros.offline.playback.publisher import EventPublisher  # noqa: E402
from fptv_ros.ros.topics import INPUTS, NODE, OUTPUTS  # noqa: E402
from live import ROOMY, live, send, wait_for_finals  # noqa: E402

BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def test_real_sequence_00_goes_from_a_bag_to_a_subscriber(
    data, pipeline, observer, tmp_path, capsys
):
    folder, junctions, bag = (
        data / "kitti_odometry/sequences/00",
        data / "junctions/00.csv",
        tmp_path / "bag",
    )
    assert fptv(capsys, "bag", folder, bag)[0] == 0
    inputs = BagDrive(bag).inputs
    with live(
        observer, {"junctions": junctions, "use_sim_time": True, "queue_size": 1000}, inputs
    ) as listener:
        with running(player_command(bag, inputs, 2.0)) as player:
            listener.spin_until(lambda: player.poll() == 0, "the bag's end")
        listener.spin_until(
            lambda: listener.drained and len(listener.heard["output/classification"]) == 3,
            "results",
        )
    assert (listener.values["frames received"], listener.values["frames shed"]) == ("200", "0")
    assert listener.values["last result"].endswith("partial")
    offline = list(pipeline.replay(bag, junctions))
    assert_same(offline, list(pipeline.replay(folder, junctions)), 1e-5)
    assert [message.id for message in listener.heard["output/junction"]] == [
        "00-45",
        "00-109",
        "00-199",
    ]
    for stage, name in (("early", "output/early"), ("final", "output/classification")):
        for message, result in zip(
            listener.heard[name], (r for r in offline if r.stage == stage), strict=True
        ):
            assert len(message.results) == 7
            assert [(h.class_id, h.score) for h in message.results] == result.ranking
            assert stamp_of(message) == result.stamp


def test_latched_info_is_heard_beside_a_silent_volatile_publisher(good, observer):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    EventPublisher(observer, dict.fromkeys(INPUTS, BEST_EFFORT))
    publisher = EventPublisher(observer, dict.fromkeys(INPUTS, latched))
    publisher.publishers["camera_info"].publish(publisher.camera_info(0, good.events[0]))
    with live(observer, ROOMY) as listener:
        listener.spin_until(lambda: listener.values["camera_info"].startswith("1 rec"), "the info")
        assert "2 publishing" in listener.values["camera_info"]


def test_best_effort_inputs_latched_info_announcements_markers_and_the_debug_view(good, observer):
    qos = dict.fromkeys(INPUTS, BEST_EFFORT) | {
        "camera_info": QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    }
    publisher = EventPublisher(observer, qos)
    publisher.publishers["camera_info"].publish(publisher.camera_info(0, good.events[0]))
    centres = [Announcement(0, *result.centre[:2]) for result in finals(good.results)]
    with live(observer, ROOMY, outputs=tuple(OUTPUTS)) as listener:
        listener.spin_until(
            lambda: listener.values["camera_info"].startswith("1 received"), "camera_info"
        )
        send(listener, publisher, centres * 3 + good.changed(Camera, lambda _: None))
        assert wait_for_finals(listener, 2) == LABELS
        listener.spin_until(lambda: len(listener.heard["output/markers"]) == 4, "markers")
    assert [message.id for message in listener.heard["output/junction"]] == [
        "announced-1",
        "announced-2",
    ]
    assert [m.ns for m in listener.heard["output/markers"][-1].markers if m.action == m.ADD] == [
        "left",
        "right",
        "label",
    ]
    assert listener.heard["debug/image"][-1].encoding == "bgr8"


def test_the_node_names_bad_images_and_survives_faults_laps_and_a_restart(good, observer):
    publisher = EventPublisher(observer)
    with live(observer, {**ROOMY, "use_sim_time": True}) as listener:
        listener.spin_until(
            lambda: "/clock" in listener.status and "no odometry" in listener.status, "diagnostics"
        )
        send(listener, publisher, good.events[:2])
        faults = [{"encoding": "h264"}, {"data": array.array("B", b"abc")}, {"width": 30_000}]
        for event in good.events[2:]:
            if isinstance(event, Frame) and event.number < 9:
                message = publisher.image(event.stamp, event.load())
                for field, value in faults[event.number // 3].items():
                    setattr(message, field, value)
                publisher.publishers["image"].publish(message)
            else:
                send(listener, publisher, [event])
        assert wait_for_finals(listener, 2) == LABELS
        listener.spin_until(lambda: "camera image stopped" in listener.status, "the stop")
        assert all(
            cause in " ".join(listener.values) for cause in ("'h264'", "shorter", "size limit")
        )
        assert "pitch" in listener.values["camera mount"]

        send(listener, publisher, good.events)  # Time jumps back.
        assert wait_for_finals(listener, 4) == LABELS * 2

        client = observer.create_client(ChangeState, f"/{NODE}/change_state")
        listener.spin_until(client.service_is_ready, "the lifecycle service")
        for step in ("DEACTIVATE", "ACTIVATE", "DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE"):
            reply = client.call_async(
                ChangeState.Request(
                    transition=Transition(id=getattr(Transition, f"TRANSITION_{step}"))
                )
            )
            listener.spin_until(reply.done, step)
            assert reply.result().success
        listener.spin_until(
            lambda: listener.values["frames received"] == "0" and listener.connected,
            "a fresh start",
        )
        send(listener, publisher, good.events)
        assert wait_for_finals(listener, 6) == LABELS * 3


def test_compressed_images_with_a_corrupt_one_and_then_a_black_camera(good, observer):
    publisher = EventPublisher(observer)
    with live(
        observer, {**ROOMY, "input_timeout": 5.0, "junctions": good.junctions, "camera.fov": 82}
    ) as listener:
        for event in good.events[1:]:
            if isinstance(event, Odometry):
                send(listener, publisher, [event])
                continue
            data = cv2.imencode(".jpg", event.load() * (event.number < good.frames[0] + 14))[
                1
            ].tobytes()
            message = publisher.new(
                "sensor_msgs/CompressedImage",
                header=publisher.header(event.stamp, ""),
                format="jpeg",
            )
            message.data = array.array("B", data[:40] if event.stamp < 3 * TICK else data)
            publisher.publishers["image/compressed"].publish(message)
        assert wait_for_finals(listener, 2) == [LABELS[0], "unknown"]
        listener.spin_until(
            lambda: "final: unknown (the image is black)" in listener.values["last result"],
            "the reason",
        )
        assert "dropped: a compressed image is corrupt" in listener.values


def test_a_qos_override_holds_and_its_mismatch_is_named(observer):
    publisher = EventPublisher(observer, {"odometry": BEST_EFFORT})
    with live(
        observer, {f"qos_overrides./{NODE}/input/odometry.subscription.reliability": "reliable"}
    ) as listener:
        listener.spin_until(lambda: "odometry: QoS mismatch" in listener.status, "the mismatch")
        assert publisher.publishers["odometry"].get_subscription_count() == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (f"qos_overrides./{NODE}/output/early.publisher.reliability", "besteffort"),
        ("windows.l1", 30),
        ("windows.l4", -2.0),
        ("modle", "x"),
        ("model", "nowhere"),
    ],
)
def test_a_bad_parameter_is_refused_at_start(observer, name, value):
    done = subprocess.run(
        node_command({}, {name: value}), capture_output=True, text=True, check=False, timeout=120
    )
    assert done.returncode == 1
    assert (value if name == "model" else name) in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("library", ["_rclpy", "cv2", "onnxruntime"])
def test_sigint_during_start_up_is_a_clean_exit(observer, library):
    with running(node_command({}, {}), stderr=subprocess.PIPE) as process:
        while library not in open(f"/proc/{process.pid}/maps").read():  # noqa: PTH123, SIM115
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 0


def test_the_demo_hears_every_junction():
    output = subprocess.run(
        [sys.executable, "-m", "fptv_ros.offline.playback.demo"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    rows = [
        line.replace(",", "").split() for line in output.splitlines() if line.startswith("detected")
    ]
    assert len(rows) == 4
    assert [row[1] for row in rows] == [row[3] for row in rows]
