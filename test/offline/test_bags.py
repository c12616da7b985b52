import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from rosbags.highlevel import AnyReader

from fptv_ros import FptvError, open_drive
from fptv_ros.common.errors import DamagedDriveError
from fptv_ros.messages.from_events import InputBuilder
from fptv_ros.messages.to_events import to_pose
from recording import ROS2, new_writer
from support import LABELS, assert_same, finals, fptv, labels


def rewrite(source, target, kind="sqlite3", topics=lambda topic: [topic], part=slice(None)):
    writer, types = new_writer(target, kind, version=9)
    with AnyReader([source]) as reader, writer:
        connections = {
            c.topic: [
                writer.add_connection(topic, c.msgtype, typestore=types)
                for topic in topics(c.topic)
            ]
            for c in reader.connections
            if "tf" not in c.topic
        }
        for connection, stamp, data in list(reader.messages())[part]:
            for copy in connections.get(connection.topic, ()):
                writer.write(
                    copy, stamp, ROS2.cdr_to_ros1(data, copy.msgtype) if kind == "ros1" else data
                )
    return target


def test_a_bag_gives_the_same_results_as_its_folder(good):
    assert_same(good.replay(good.bag), good.results)
    assert "version: 8" in (good.bag / "metadata.yaml").read_text()


@pytest.mark.parametrize("kind", ["mcap", "ros1", "FILE", "MESSAGE"])
def test_other_storage(good, tmp_path, kind):
    assert_same(
        good.replay(rewrite(good.bag, tmp_path / ("a.bag" if kind == "ros1" else "a"), kind)),
        good.results,
    )


@pytest.mark.parametrize(("kind", "suffix"), [("sqlite3", "db3"), ("mcap", "mcap")])
def test_a_bare_file(good, tmp_path, kind, suffix):
    file = rewrite(good.bag, tmp_path / "a", kind) / f"a.{suffix}"
    assert_same(good.replay(file.rename(tmp_path / f"été 1.{suffix}")), good.results)


@pytest.mark.parametrize("with_metadata", [True, False])
def test_a_split_bag(good, tmp_path, with_metadata):
    folder = tmp_path / "split"
    folder.mkdir()
    for name, part in (("a_2", slice(300)), ("a_10", slice(300, None))):
        shutil.copy(rewrite(good.bag, tmp_path / name, part=part) / f"{name}.db3", folder)
    if with_metadata:
        metadata = (good.bag / "metadata.yaml").read_text()
        (folder / "metadata.yaml").write_text(
            metadata.replace("  - bag.db3\n", "  - a_2.db3\n  - a_10.db3\n")
        )
    assert_same(good.replay(folder), good.results)


def test_no_embedded_definitions(good, tmp_path):
    bag = shutil.copytree(good.bag, tmp_path / "bag")
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
        )
    assert_same(good.replay(bag), good.results)


def test_two_cameras_are_listed_ready_to_paste(good, tmp_path):
    bag = rewrite(
        good.bag,
        tmp_path / "a",
        topics=lambda t: [t, t.replace("/camera/", "/rear/")] if "camera" in t else [t],
    )
    with pytest.raises(FptvError, match="--camera /camera/image_raw or --camera /rear/image_raw"):
        open_drive(bag)
    assert open_drive(bag, "/rear/image_raw").inputs["camera_info"] == "/rear/camera_info"


@pytest.mark.parametrize(
    ("without", "cause"), [("/odom", "no odometry"), ("/camera/camera_info", "--camera-fov")]
)
def test_a_missing_topic_is_named(good, tmp_path, capsys, without, cause):
    bag = rewrite(good.bag, tmp_path / "a", topics=lambda t: [t] * (t != without))
    status, _, error = fptv(capsys, "replay", bag, "--motion", "odometry")
    assert status == 1
    assert cause in error


@pytest.mark.parametrize(
    ("kind", "name"), [("sqlite3", "a/a.db3"), ("mcap", "a/a.mcap"), ("ros1", "a.bag")]
)
def test_a_truncated_bag_gives_results_up_to_the_damage(good, tmp_path, kind, name):
    bag, file = rewrite(good.bag, tmp_path / name.split("/")[0], kind), tmp_path / name
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    results = []
    with pytest.raises(DamagedDriveError, match="truncated"):
        results.extend(good.pipeline.replay(bag, good.junctions))
    assert_same(results[:2], good.results[:2])


def test_announcements_in_a_bag_stand_in_for_the_file(good, tmp_path, capsys):
    assert fptv(capsys, "bag", good.folder, tmp_path / "a", "--junctions", good.junctions)[0] == 0
    results = finals(good.pipeline.replay(tmp_path / "a"))
    assert [(r.junction, r.frame) for r in results] == [
        (f"announced-{n + 1}", f) for n, f in enumerate(good.frames)
    ]
    assert labels(results) == LABELS


def test_a_raw_drive_becomes_a_bag_with_gps_and_transforms(data, tmp_path, capsys):
    assert (
        fptv(
            capsys, "bag", data / "kitti_raw/2011_09_26/2011_09_26_drive_0005_sync", tmp_path / "a"
        )[0]
        == 0
    )
    topics = ("/camera/image_raw", "/camera/camera_info", "/odom", "/gps/fix", "/tf")
    storage = open_drive(tmp_path / "a").storage
    assert storage.counts == {**dict.fromkeys(topics, 154), "/tf_static": 1}
    assert storage.latched == {"/tf_static"}


def test_a_zero_quaternion_is_not_a_pose(good):
    message = InputBuilder(ROS2.types.__getitem__).inputs(good.events[1])["odometry"]
    assert to_pose(message, 0).rigid.quaternion == pytest.approx(good.events[1].pose.quaternion())
    message.pose.pose.orientation = SimpleNamespace(x=0, y=0, z=0, w=0)
    assert to_pose(message, 0).rigid is None
