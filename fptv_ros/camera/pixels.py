"""Decodes images to 8-bit grey or BGR, the same way online and offline."""

import io
from collections import deque
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ImageError, convert_color, image_to_cvimage, to_cvtype

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.faults import Cause
from fptv_ros.common.limits import MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, MIN_IMAGE_SIDE

from .lens import to_grey

SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
PNG_DEPTH = 24  # the byte that gives a PNG's bits
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
GENERIC_ENCODINGS = {
    f"{bits}UC{channels}": f"{name}{bits}"
    for bits in (8, 16)
    for channels, name in ((1, "mono"), (3, "bgr"), (4, "bgra"))
}
SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
HEADER_BYTES = 4096  # enough to find the size, unless a thumbnail comes first
# A JPEG's own grey takes half the time. It differs a little from a raw image's where colours clip,
# so it is used only past this many pixels, where decoding is most of a frame's work.
LARGE = 1_000_000
HOT_SHARE = 0.01  # of the pixels; so few above a depth do not show that it is exceeded
SENSOR_DEPTHS = (10, 12, 14, 16)
PLANAR_8_BIT = {f"yuv{full}{chroma}p" for full in ("", "j") for chroma in (420, 422, 444)}
FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG. Other video has black at 16 and white at 235.
TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Undecodable(Cause):
    """Why an image gives no pixels."""

    FILE = "a frame file cannot be read: {}"
    FORMAT = "a compressed image is neither JPEG nor PNG, nor named as H.264, H.265 or VP9"
    CORRUPT = "a compressed image is corrupt"
    VIDEO = "a frame of the video cannot be decoded"
    SHORT = "an image's data is shorter than its size and step say"
    ENCODING = "image encoding {!r} cannot be decoded"
    TOO_LARGE = "an image of {}x{} is above the size limit"
    TOO_SMALL = "an image of {}x{} is too small"


class BitDepth:
    """The bits that a camera uses in 16-bit images: the most seen so far, but for hot pixels."""

    def __init__(self) -> None:
        self._bits = SENSOR_DEPTHS[0]
        self._needed: deque[int] = deque(maxlen=2)  # One corrupt frame must not raise it for good.

    def to_8_bits(self, image: Array) -> Array:
        """Scale an image of 8 or 16 bits."""
        if image.dtype == np.uint8:
            return image
        bits = self._bits
        while np.count_nonzero(image >> bits) > HOT_SHARE * image.size:
            bits = next(depth for depth in SENSOR_DEPTHS if depth > bits)
        self._needed.append(bits)
        self._bits = min(self._needed) if len(self._needed) > 1 else self._bits
        return np.asarray(np.minimum(image >> (bits - 8), 255), np.uint8)


def looks_like_image(path: Path) -> bool:
    """Whether a file can be read, and starts as a JPEG or a PNG does."""
    try:
        with path.open("rb", buffering=0) as stream:
            return stream.read(4).startswith(SIGNATURES)
    except OSError:
        return False


def is_deep(path: Path) -> bool:
    """Whether a file is a PNG of 16 bits."""
    with path.open("rb") as stream:
        start = stream.read(PNG_DEPTH + 1)
    return start.startswith(SIGNATURES[1]) and start[PNG_DEPTH:] == b"\x10"


def decode_file(path: Path, depth: BitDepth | None = None) -> Array:
    """Decode a JPEG or PNG file."""
    try:
        return decode_compressed(path.read_bytes(), depth)
    except OSError as error:
        raise BadMessageError(Undecodable.FILE(error.strerror)) from error


def compressed_size(data: Any) -> tuple[int, int] | None:
    """Return the width and height that a JPEG or PNG claims, if its header can be read."""
    import imagesize  # noqa: PLC0415 (it loads urllib and ssl, which a raw camera is spared)

    for part in (data[:HEADER_BYTES], data):
        with suppress(ValueError):
            width, height = imagesize.get(io.BytesIO(part))
            if width >= 0:
                return int(width), int(height)
    return None


def decode_compressed(data: Any, depth: BitDepth | None = None, *, colour: bool = True) -> Array:
    """Decode JPEG or PNG bytes, after checking their size. Without `colour`, it may be grey."""
    raw = bytes(data)
    if not raw.startswith(SIGNATURES):
        raise BadMessageError(Undecodable.FORMAT())
    corrupt = BadMessageError(Undecodable.CORRUPT())
    if not (size := compressed_size(raw)):
        raise corrupt
    _check_size(*size)
    is_jpeg = raw.startswith(SIGNATURES[0])
    in_grey = is_jpeg and not colour and size[0] * size[1] > LARGE
    channels = cv2.IMREAD_GRAYSCALE if in_grey else cv2.IMREAD_ANYCOLOR
    flags = channels | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    image = cv2.imdecode(np.frombuffer(raw, np.uint8), flags)
    # OpenCV 4 fills the missing part of a cut JPEG with grey, and reports nothing.
    if image is None or (is_jpeg and raw.rfind(JPEG_END) < raw.rfind(JPEG_SCAN)):
        raise corrupt
    return (depth or BitDepth()).to_8_bits(image)


def decode_raw(message: Any, depth: BitDepth | None = None) -> Array:
    """Decode a `sensor_msgs/Image`, from rclpy or from a bag."""
    width, height = message.width, message.height
    encoding = GENERIC_ENCODINGS.get(message.encoding, message.encoding)
    _check_size(width, height)
    try:
        if encoding in SEMI_PLANAR:  # Half as many rows again hold the colour.
            return cv2.cvtColor(_rows(message, height * 3 // 2, width), SEMI_PLANAR[encoding])
        bits, layout, _, channels = to_cvtype(encoding)
        if layout.name == "GENERIC":
            raise ImageError
        tight = SimpleNamespace(
            width=width,
            height=height,
            encoding=encoding,
            is_bigendian=message.is_bigendian,
            data=_rows(message, height, width * channels * bits // 8),
        )
        image = image_to_cvimage(tight)  # type: ignore[arg-type]
        image = (depth or BitDepth()).to_8_bits(image)
        target = "mono8" if layout.name == "GRAY" else "bgr8"
        return convert_color(image, encoding.replace("16", "8"), target)
    except (ImageError, cv2.error) as error:
        raise BadMessageError(Undecodable.ENCODING(encoding)) from error


def convert_picture(picture: Any, *, colour: bool = True, is_mirrored: bool = False) -> Array:
    """Turn a frame from PyAV into upright pixels. Grey is much cheaper, as it is stored apart."""
    _check_size(picture.width, picture.height)
    if colour or picture.format.name not in PLANAR_8_BIT:
        image: Array = picture.to_ndarray(format="bgr24")
        image = np.ascontiguousarray(image) if colour else to_grey(image)
    else:
        plane = picture.planes[0]
        luma = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[:, : plane.width]
        gain, black = (1, 0) if picture.color_range == FULL_RANGE else (255 / 219, 16)
        image = cv2.addWeighted(luma, gain, luma, 0, -gain * black)
    if is_mirrored:  # FFmpeg's angle is the one that is left after this.
        image = cv2.flip(image, 0)
    turns = round(picture.rotation / 90) % 4
    return cv2.rotate(image, TURNS[turns]) if turns else image


def _rows(message: Any, count: int, length: int) -> Array:
    """Return rows of bytes without their padding, which rosbags-image would take for pixels."""
    data, step = np.frombuffer(message.data, np.uint8), message.step
    if step < length or len(data) < count * step:
        raise BadMessageError(Undecodable.SHORT())
    return np.ascontiguousarray(data[: count * step].reshape(count, step)[:, :length])


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_IMAGE_SIDE or width * height > MAX_IMAGE_PIXELS:
        raise BadMessageError(Undecodable.TOO_LARGE(width, height))
    if min(width, height) < MIN_IMAGE_SIDE:
        raise BadMessageError(Undecodable.TOO_SMALL(width, height))
