"""Topics of video packets, from real encoders."""

import sys

import pytest

from filming import number_in, numbered, packets
from fptv_ros import Frame, open_drive
from fptv_ros.common.events import Skipped
from fptv_ros.messages.reception import Reception
from fptv_ros.messages.video_stream import NoVideo
from recording import EPOCH, Messages, record
from support import LABELS, TICK, labels

M = Messages()


def receive(sent, name="h264"):
    reception = Reception()
    messages = (M.packet("CompressedVideo", EPOCH + n * TICK, data, name) for n, data in sent)
    return [event for m in messages for event in reception.take("image/compressed", m, 0)]


def shown(events):
    """Load each frame long after it came, and check that its number and stamp are its own."""
    frames = [event for event in events if isinstance(event, Frame)]
    numbers = [number_in(frame.load()) for frame in frames]
    assert [frame.stamp for frame in frames] == [EPOCH + number * TICK for number in numbers]
    return numbers, [frame.number for frame in frames]


@pytest.mark.parametrize(
    ("kind", "codec", "name", "storage"),
    [
        ("CompressedVideo", "h265", "h265", "mcap"),
        ("CompressedVideo", "h264", "h264", "ros1"),
        ("FFMPEGPacket", "h264", "libx264", "sqlite3"),
        ("CompressedImage", "h264", "H264", "sqlite3"),
    ],
)
def test_a_bag_of_video_packets_gives_the_classes(good, tmp_path, kind, codec, name, storage):
    data = dict(packets([step.frame.load() for step in good.steps], codec))

    def layout(step):
        return {
            "/cam/camera_info": M.info(step, good.events[0]),
            "/cam/video": M.packet(kind, step.stamp, data[step.frame.number], name),
            "/odom": M.odometry(step),
        }

    path = record(tmp_path / ("a.bag" if storage == "ros1" else "a"), good.steps, layout, storage)
    assert labels(good.replay(open_drive(path))) == LABELS


@pytest.mark.parametrize(
    ("codec", "name"), [("h264", "h264_nvenc"), ("h265", "hevc;yuv420p;bgr8;bgr8"), ("vp9", "vp9")]
)
def test_joining_mid_stream_waits_for_a_key_frame(codec, name):
    events = receive(packets(numbered(40), codec)[5:], name)
    assert shown(events) == (list(range(12, 40)), list(range(7, 35)))
    assert events[:7] == [Skipped(NoVideo.NO_KEY())] * 7


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_reordered_frames_come_out_in_order(codec):
    sent = packets(numbered(40), codec, reordered=True)
    assert sent != sorted(sent)
    numbers, counted = shown(receive(sent, codec))
    assert numbers[:36] == counted[:36] == list(range(36))


@pytest.mark.parametrize("junk", [b"", b"junk"])
def test_a_corrupt_packet_is_counted_and_the_next_key_frame_mends_it(junk):
    sent = [(n, junk if n == 11 else data) for n, data in packets(numbered(24))]
    events, rest = receive(sent), [number for number in range(24) if number != 11]
    assert shown(events) == (rest, rest)
    assert "cannot be decoded" in str(events[11].fault)


def test_a_stream_that_loops_is_decoded_on_each_lap():
    assert shown(receive(packets(numbered(30)) * 2)) == (list(range(30)) * 2,) * 2


def test_a_stream_with_no_key_frame_says_so():
    sent = [(n, data) for n, data in packets(numbered(40)) if n % 12]
    assert set(receive(sent)) == {Skipped(NoVideo.NO_KEY())}


def test_without_pyav_the_cause_says_what_to_install(monkeypatch):
    sent = packets(numbered(1))
    monkeypatch.setitem(sys.modules, "av", None)
    assert "pip install av" in str(receive(sent)[0].fault)
