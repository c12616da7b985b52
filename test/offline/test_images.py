"""Folders of images."""

import cv2
import pytest

from filming import FOV, number_in, numbered
from fptv_ros import FptvError, Frame, open_drive
from support import TICK, assert_same

NAMES = ["f9.png", "F10.JPG", "f100.jpeg"]


def folder_of(path, names, stamps=None):
    for name, image in zip(names, numbered(len(names)), strict=True):
        cv2.imwrite(str(path / name), image)
    (path / "._f1.png").write_bytes(b"")
    if stamps:
        (path / "times.txt").write_text(stamps, newline="")
    return path


def seen(path, **options):
    frames = [e for e in open_drive(path, fov=FOV, **options).events() if isinstance(e, Frame)]
    return [(f.number, number_in(f.load()), (f.stamp - frames[0].stamp) / TICK) for f in frames]


def test_a_sequences_images_alone_give_its_results(good):
    files = {"stamps": good.folder / "times.txt", "poses": good.folder / "poses.txt"}
    assert_same(good.replay(open_drive(good.folder / "image_2", fov=FOV, **files)), good.results)


@pytest.mark.parametrize(
    ("names", "stamps", "options"),
    [
        (NAMES, None, {"rate": 5}),
        (NAMES, "0\n0.2\n0.4", {}),
        (NAMES, "\ufeffTime\r\n0,0\r\n0,2\r\n0,4\r\n\r\n", {}),
        (NAMES, "# rgb\n7.4 rgb/f100.jpeg\n7.0 rgb/f9.png\n7.2 rgb/F10.JPG", {}),
        (NAMES, "\n".join(f"1700000000{2 * n}00000000,{x}" for n, x in enumerate(NAMES)), {}),
        (NAMES, "\n".join(f"2024-05-31 14:03:27.{n}" for n in (0, 2, 4)), {}),
        (["1700000000.05.png", "1700000000.25.png", "1700000000.450.png"], None, {}),
        ([f"1700000000{n}00.png" for n in (0, 2, 4)], None, {}),
        (["0.95.png", "1.104.png", "1.3.png"], None, {"rate": 5}),
        (["IMG_9998.JPG", "IMG_9999.JPG", "IMG_0001.JPG"], None, {"rate": 5}),
    ],
)
def test_images_come_in_natural_order_with_their_stamps(tmp_path, names, stamps, options):
    assert seen(folder_of(tmp_path, names, stamps), **options) == [(n, n, 2 * n) for n in range(3)]


def test_a_missing_image_does_not_shift_the_later_ones(tmp_path):
    (folder_of(tmp_path, [f"frame{n + 1}.png" for n in range(20)]) / "frame5.png").unlink()
    assert seen(tmp_path, rate=10) == [(n, n, n) for n in range(20) if n != 4]


def test_with_no_stamps_a_rate_is_assumed_aloud(tmp_path, caplog):
    assert seen(folder_of(tmp_path, NAMES)) == [(n, n, n) for n in range(3)]
    assert "give --rate or --stamps" in caplog.text


def test_timed_poses_stamp_the_images_only_if_there_is_one_each(tmp_path):
    lines = [f"{50 + n / 5} {n} 0 0 0 0 0 1\n" for n in range(4)]
    (poses := tmp_path / "poses.tum").write_text("".join(lines[:3]))
    assert seen(folder_of(tmp_path, NAMES), poses=poses) == [(n, n, 2 * n) for n in range(3)]
    poses.write_text("".join(lines))
    with pytest.raises(FptvError, match="give --rate or --stamps"):
        open_drive(tmp_path, poses=poses)


@pytest.mark.parametrize(
    ("stamps", "options", "message"),
    [
        ("0\n33\n66", {}, "33 s apart; stamps must be in seconds"),
        ("0.4\n0.2\n0", {}, "in the images' order"),
        ("0\nsoon\n0.4", {}, r"times\.txt:2: 'soon' is not a time"),
        ("0 a.png\n1 b.png", {}, "names none of the images"),
        (None, {"rate": 0}, "--rate is 0"),
        (None, {"motion": "gps"}, "a file by --gps"),
    ],
)
def test_bad_stamps_are_named(tmp_path, stamps, options, message):
    with pytest.raises(FptvError, match=message):
        open_drive(folder_of(tmp_path, NAMES, stamps), **options)
