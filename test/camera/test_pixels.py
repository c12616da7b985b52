import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from fptv_ros import Frame, open_drive
from fptv_ros.camera.lens import to_grey
from fptv_ros.camera.pixels import BitDepth, decode_compressed, decode_raw
from fptv_ros.common.errors import BadMessageError
from fptv_ros.messages.to_events import FrameCounter
from support import LABELS, labels, require

BAYER = [f"bayer_{pattern}8" for pattern in ("rggb", "bggr", "gbrg", "grbg")]
YUV = ["yuv422", "yuv422_yuy2", "nv12", "nv21"]
PLAIN = {"mono8": cv2.COLOR_BGR2GRAY, "rgb8": cv2.COLOR_BGR2RGB, "bgra8": cv2.COLOR_BGR2BGRA}
PICTURE = np.random.default_rng(0).integers(0, 255, (40, 1242, 3), np.uint8)


def encode(bgr, encoding, big_endian=False, padding=0):
    pixels = cv2.cvtColor(bgr, PLAIN[encoding]) if encoding in PLAIN else bgr
    if encoding in ("nv12", "nv21"):
        planar = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
        chroma = planar[len(bgr) :].reshape(2, -1)[:: 1 if encoding == "nv12" else -1]
        pixels = np.vstack([planar[: len(bgr)], chroma.T.reshape(-1, bgr.shape[1])])
    elif encoding in ("mono16", "16UC1"):
        pixels = (cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).astype(int) * 16).astype(
            ">u2" if big_endian else "<u2"
        )
    elif encoding in BAYER:
        pixels = np.empty(bgr.shape[:2], np.uint8)
        for index, colour in enumerate(encoding[6:10]):
            pixels[index // 2 :: 2, index % 2 :: 2] = bgr[
                index // 2 :: 2, index % 2 :: 2, "bgr".index(colour)
            ]
    elif encoding.startswith("yuv422"):
        luma, chroma, v = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV))
        chroma[:, 1::2] = v[:, ::2]
        pixels = np.dstack([chroma, luma] if encoding == "yuv422" else [luma, chroma])
    rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    height, width, _ = bgr.shape
    return SimpleNamespace(
        height=height,
        width=width,
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


@pytest.mark.parametrize(
    "encoding",
    [*PLAIN, "bgr8", "mono16", "mono16 big", "16UC1", *BAYER, *YUV, ".jpg", ".png"],
)
def test_every_encoding_gives_the_same_class(good, encoding):
    def recode(bgr):
        if encoding.startswith("."):
            return decode_compressed(cv2.imencode(encoding, bgr)[1])
        return decode_raw(encode(bgr, encoding.split()[0], "big" in encoding))

    assert (
        labels(good.play(good.changed(Frame, lambda f: f._replace(load=lambda: recode(f.load())))))
        == LABELS
    )


@pytest.mark.parametrize("encoding", [*BAYER, *YUV, "rgb8"])
def test_colours_keep_their_order(encoding):
    flat = np.full((40, 40, 3), (180, 110, 60), np.uint8)
    assert decode_raw(encode(flat, encoding, padding=8))[20, 20].tolist() == pytest.approx(
        [180, 110, 60], abs=20
    )


def test_padded_rows_give_the_same_pixels():
    message = encode(PICTURE, "bgr8", padding=2)
    assert message.step == 3728
    assert np.array_equal(decode_raw(message), PICTURE)


@pytest.mark.parametrize("encoding", [*PLAIN, "bgr8"])
def test_pixels_agree_with_cv_bridge(encoding):
    require("sensor_msgs")
    bridge = require("cv_bridge").CvBridge()
    message = encode(PICTURE, encoding)
    theirs = bridge.imgmsg_to_cv2(message)
    if encoding in ("rgb8", "bgra8"):
        theirs = theirs[..., ::-1] if encoding == "rgb8" else theirs[..., :3]
    assert np.array_equal(decode_raw(message), theirs)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoding": "h264"}, "'h264'"),
        ({"encoding": "nv21"}, "shorter"),
        ({"encoding": "32FC1"}, "'32FC1'"),
        ({"data": b"123"}, "shorter"),
        ({"step": 5}, "shorter"),
        ({"width": 20_000, "height": 20_000}, "size limit"),
        ({"width": 0}, "too small"),
    ],
)
def test_a_bad_image_names_its_cause(change, cause):
    with pytest.raises(BadMessageError, match=cause):
        decode_raw(SimpleNamespace(**vars(encode(PICTURE, "bgr8")) | change))


@pytest.mark.parametrize("length", [0, 3, 30, 200, 5000, -500])
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_cut_file_is_refused(suffix, length):
    with pytest.raises(BadMessageError):
        decode_compressed(cv2.imencode(suffix, PICTURE)[1][:length])


def test_a_small_jpeg_that_claims_a_huge_size_is_not_decoded(monkeypatch):
    data = bytearray(cv2.imencode(".jpg", PICTURE)[1])
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 30_000, 30_000)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(BadMessageError, match="30000x30000"):
        decode_compressed(data)


def test_8k_is_within_the_limit():
    assert decode_compressed(cv2.imencode(".jpg", np.zeros((4320, 7680), np.uint8))[1]).shape == (
        4320,
        7680,
    )


def test_a_16_bit_camera_keeps_its_scale_when_the_scene_goes_dark():
    depth = BitDepth()
    levels = [
        decode_raw(encode(PICTURE * 0 + level, "mono16"), depth).max()
        for level in (200, 200, 4, 60)
    ]
    assert levels == [200, 200, 4, 60]


def test_hot_pixels_do_not_darken_a_12_bit_camera():
    depth, message = BitDepth(), encode(PICTURE * 0 + 200, "mono16")
    hot = SimpleNamespace(**vars(message) | {"data": b"\xff\xff" * 3 + message.data[6:]})
    assert decode_raw(hot, depth)[0, :4].tolist() == [255, 255, 255, 200]
    assert decode_raw(message, depth).min() == 200


@pytest.mark.parametrize(
    ("seconds", "numbers"),
    [
        ([5, 6, 0, 7, 8], [0, 1, 0, 3, 4]),
        ([5, 6, 99, 7, 8], [0, 1, 2, 3, 4]),
        ([0, 5, 6, 0, 1, 5], [0, 1, 2, 0, 1, 2]),
    ],
    ids=["a zero stamp", "a wild stamp", "a loop"],
)
def test_frames_are_numbered_anew_only_when_a_bag_loops(seconds, numbers):
    count = FrameCounter()
    headers = (SimpleNamespace(stamp=SimpleNamespace(sec=second, nanosec=0)) for second in seconds)
    assert [count(SimpleNamespace(header=header)).number for header in headers] == numbers


def test_one_corrupt_frame_does_not_darken_the_rest():
    depth, good = BitDepth(), np.full((40, 40), 3200, np.uint16)
    corrupt = np.where(np.arange(40)[:, None] < 4, 65535, good).astype(np.uint16)
    assert [depth.to_8_bits(image)[-1, 0] for image in (good, good, corrupt, good)][-1] == 200


@pytest.mark.parametrize(("size", "dimensions"), [((1242, 375), 3), ((1920, 1080), 2)])
def test_only_a_large_jpeg_is_decoded_in_grey(size, dimensions):
    _, jpeg = cv2.imencode(".jpg", cv2.resize(PICTURE, size))
    quick, colour = decode_compressed(jpeg, colour=False), decode_compressed(jpeg)
    assert (quick.ndim, colour.ndim) == (dimensions, 3)
    assert cv2.absdiff(to_grey(quick), to_grey(colour)).mean() < 0.1


def test_a_folder_of_16_bit_images_keeps_its_scale_when_the_scene_goes_dark(tmp_path):
    for number, level in enumerate((200, 200, 4, 60)):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((40, 80), 16 * level, np.uint16))
    frames = (e for e in open_drive(tmp_path, rate=10, fov=90).events() if isinstance(e, Frame))
    assert [frame.load().max() for frame in frames] == [200, 200, 4, 60]
