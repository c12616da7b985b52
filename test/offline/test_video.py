"""Video files, written by real encoders."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest

from filming import FOV, film, number_in, numbered
from fptv_ros import FptvError, Frame
from fptv_ros.common.errors import BadMessageError, DamagedDriveError
from fptv_ros.offline.drives import video_cursor
from fptv_ros.offline.drives.base import Selection
from fptv_ros.offline.drives.video import VideoDrive
from support import LABELS, fptv

KINDS = [
    ("a.mp4", "h264"),
    ("é: 1.MOV", "h265"),
    ("a.webm", "vp9"),
    ("a.mkv", "h264"),
    ("a.ts", "h264"),
    ("a.ts", "h265"),
    ("a.avi", "h264"),
]


def frames_of(path, **choices):
    events = VideoDrive(path, Selection(**choices)).events()
    return (event for event in events if isinstance(event, Frame))


def classes(output):
    return [r["class"] for r in map(json.loads, output.splitlines()) if r["stage"] == "final"]


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_each_frame_has_its_stamp_and_pixels_in_any_order(tmp_path, name, codec):
    frames = list(frames_of(film(tmp_path / name, numbered(200), codec)))
    assert [frame[:2] for frame in frames] == [(n * 10**8, n) for n in range(200)]
    for order in (range(200), [3, 1, 150, 149, 151, 60, 199, 0, 23, 24, 100]):
        assert [number_in(frames[n].load()) for n in order] == list(order)


def test_a_tag_that_is_not_utf8_is_no_obstacle(tmp_path):
    path = film(tmp_path / "a.mkv", numbered(3), prepare=lambda s: s.metadata.update(title="cafe"))
    data = path.read_bytes()
    assert b"cafe" in data
    path.write_bytes(data.replace(b"cafe", "café".encode("latin-1")))
    assert [number_in(frame.load()) for frame in frames_of(path)] == [0, 1, 2]


def test_frames_can_be_loaded_on_several_threads(tmp_path):
    frames = list(frames_of(film(tmp_path / "a.mp4", numbered(200))))[::7]
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda frame: number_in(frame.load()), frames))
    assert seen == [frame.number for frame in frames]


def test_a_variable_rate_is_kept_and_stamps_start_at_zero(tmp_path):
    times = [500, 533, 566, 700, 1200, 1210]
    frames = frames_of(film(tmp_path / "a.mp4", numbered(6), times=times))
    assert [frame.stamp for frame in frames] == [(time - 500) * 10**6 for time in times]


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_rotation_tag_puts_frames_upright(tmp_path, degrees):
    stored = [np.rot90(image, -degrees // 90) for image in numbered(4)]
    path = film(tmp_path / "a.mp4", stored, prepare=lambda s: s.set_display_rotation(degrees))
    _, camera, *frames = VideoDrive(path, Selection(fov=90)).events()
    assert (camera.width, camera.height, camera.fy) == (96, 64, pytest.approx(48))
    assert [number_in(frame.load()) for frame in frames] == [0, 1, 2, 3]


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize(("flip", "axis"), [("hflip", 1), ("vflip", 0)])
def test_a_mirror_tag_is_followed(tmp_path, degrees, flip, axis):
    shown = np.zeros((64, 96, 3), np.uint8)
    shown[:32, :48] = 255
    stored = np.rot90(np.flip(shown, axis), -degrees // 90)
    path = film(
        tmp_path / "a.mp4",
        [stored] * 2,
        prepare=lambda s: s.set_display_rotation(degrees, **{flip: True}),
    )
    assert np.abs(next(frames_of(path)).load() - shown.astype(int)).mean() < 5


def test_wide_pixels_give_two_focal_lengths(tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = film(tmp_path / "a.mp4", numbered(2), prepare=squeeze)
    _, camera, *_ = VideoDrive(path, Selection(fov=90)).events()
    assert (camera.fx, camera.fy) == pytest.approx((48, 64))


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le"])
def test_grey_spans_black_to_white_in_every_pixel_format(tmp_path, pixels):
    ramp = np.tile(np.linspace(0, 255, 98).astype(np.uint8), (66, 1))
    path = film(tmp_path / "a.mp4", [np.dstack([ramp] * 3)], pixels=pixels)
    assert np.abs(next(frames_of(path, colour=False)).load() - ramp.astype(int)).max() <= 5
    assert next(frames_of(path)).load().shape == (66, 98, 3)


def test_only_what_a_load_needs_is_decoded(tmp_path, monkeypatch):
    decode, decoded = video_cursor._decode, []
    monkeypatch.setattr(
        video_cursor, "_decode", lambda *at: (decoded.append(p.pts) or p for p in decode(*at))
    )
    frames = list(frames_of(film(tmp_path / "a.mp4", numbered(200))))
    assert not decoded
    for number in (5, 9, 2, 190, 185):
        frames[number].load()
    assert len(set(decoded)) == len(decoded) < 40


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("filler", [b"", b"\0"])
def test_a_damaged_end_gives_the_frames_before_it_and_an_error(tmp_path, name, filler):
    path = film(tmp_path / name, numbered(200))
    data, seen = path.read_bytes(), []
    path.write_bytes(data[: len(data) * 3 // 4] + filler * (len(data) // 4))

    def read():
        for frame in frames_of(path):
            try:
                seen.append((frame.number, number_in(frame.load())))
            except BadMessageError:
                continue

    with pytest.raises(DamagedDriveError, match=rf"{name}: truncated or damaged"):
        read()
    assert seen[:100] == [(number, number) for number in range(100)]


@pytest.mark.parametrize("lost", [0, 25])
def test_earlier_damage_costs_only_the_frames_near_it(tmp_path, lost):
    path = film(tmp_path / "a.mp4", numbered(60))
    with av.open(str(path)) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux()][lost]
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"\xff" * size + data[start + size :])
    seen = set()
    for frame in frames_of(path, fov=FOV):
        try:
            seen |= {frame.number} & {number_in(frame.load())}
        except BadMessageError:
            continue
    assert set(range(lost - 1)) | set(range(lost + 12, 60)) <= seen < set(range(60))


def test_a_cut_file_with_no_index_can_be_sought_in(tmp_path):
    path = film(tmp_path / "a.mkv", numbered(250))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert number_in(next(islice(frames_of(path), 130, None)).load()) == 130


def test_clips_whose_times_start_again_are_refused(tmp_path):
    path = film(tmp_path / "a.ts", numbered(150))
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(FptvError, match="timestamps start again"):
        frames_of(path)


def test_a_bare_stream_is_refused_with_a_way_to_stamp_it(tmp_path):
    with pytest.raises(FptvError, match="has no timestamps"):
        frames_of(film(tmp_path / "a.h264", numbered(3)))


@pytest.mark.parametrize("content", [b"", b"not a video"])
def test_a_file_that_is_no_video_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(FptvError, match=r"a\.mp4: not a video"):
        frames_of(tmp_path / "a.mp4")


def test_a_missing_field_of_view_says_how_to_give_it(video, pipeline, capsys):
    status, _, error = fptv(capsys, "replay", video)
    assert (status, error.count("\n")) == (1, 1)
    assert "--camera-fov" in error
    with pytest.raises(FptvError, match=r"CameraSettings\(fov="):
        pipeline.replay(video)


def test_a_cut_video_prints_its_results_and_then_fails(good, video, tmp_path, capsys):
    (cut := tmp_path / "cut.mp4").write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    options = "--camera-fov", FOV, "--poses", good.folder / "poses.txt", "--json"
    status, output, error = fptv(capsys, "replay", cut, *options)
    assert (status, classes(output)[0]) == (1, LABELS[0])
    assert "truncated or damaged" in error


def test_a_simulated_wide_video_replays_with_the_files_beside_it(tmp_path, capsys):
    out = tmp_path / "wide.mp4"
    look = "--size", 640, 300, "--rate", 8, "--camera-fov", 120, "--barrel", 0.7
    assert fptv(capsys, "simulate", out, "--places", 1, "--seed", 1, *look)[0] == 0
    beside = "--camera-info", tmp_path, "--poses", tmp_path, "--junctions", tmp_path
    _, output, _ = fptv(capsys, "replay", out, *beside, "--json")
    assert classes(output) == [out.with_suffix(".csv").read_text().split(",")[-2]]
    out.unlink()
    status, _, error = fptv(capsys, "simulate", out, "--places", 1)
    assert (status, out.exists()) == (1, False)
    assert "wide.csv: already exists" in error
