"""The real node with a street map, over real DDS."""

import pytest
from towns import with_gps

from fptv_ros import open_drive
from fptv_ros.offline.drives.bag import BagDrive
from fptv_ros.offline.maps.labelling import label_drive, read_gps
from fptv_ros.offline.writers.bag import write_drive
from support import finals, require

require("rclpy")
require("vision_msgs")
from fptv_ros.offline.playback.listener import Listener  # noqa: E402
from fptv_ros.offline.playback.processes import isolate, node_command, player_command, running  # noqa: E402
from fptv_ros.offline.playback.tool_node import ros_node  # noqa: E402


def test_sequence_09_gives_each_mapped_junction_once_in_replay_and_live(data, pipeline, tmp_path):
    osm, bag = data / "routes/09/map.osm", tmp_path / "bag"
    frames, fixes = read_gps(data / "routes/09/gps.csv")
    drive = open_drive(data / "kitti_odometry/sequences/09")
    write_drive(bag, with_gps(drive.events(), fixes), 1.65)
    *passed, ahead = offline = finals(pipeline.replay(bag, osm))
    mapped = [entry for entry in label_drive(osm, frames, fixes) if entry.id.startswith("osm-")]
    assert [result.junction for result in offline] == [entry.id for entry in mapped[:6]]
    assert [r.frame for r in passed] == pytest.approx([e.position[0] for e in mapped[:5]], abs=2)
    assert ahead.partial  # The frames end on its approach.

    isolate()
    inputs = BagDrive(bag).inputs
    parameters = {"junctions": osm, "use_sim_time": True, "queue_size": 1000, "input_timeout": 3.0}
    parameters[f"qos_overrides.{inputs['image']}.subscription.depth"] = 1000  # Lose no frame.
    with ros_node("test") as observer, running(node_command(inputs, parameters)):
        listener = Listener(observer, ("output/classification", "output/junction"))
        listener.spin_until(lambda: listener.connected, "the node")
        with running(player_command(bag, inputs, 4.0)) as player:
            listener.spin_until(lambda: player.poll() == 0, "the bag's end")
        listener.spin_until(
            lambda: listener.drained and all(len(heard) >= 6 for heard in listener.heard.values()),
            "results",
        )
    assert listener.values["frames received"] == "702"
    assert [m.id for m in listener.heard["output/junction"]] == [r.junction for r in offline]
    for message, result in zip(listener.heard["output/classification"], offline, strict=True):
        assert {h.class_id: h.score for h in message.results} == pytest.approx(dict(result.ranking))
