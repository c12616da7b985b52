"""Encodes frames as cameras do."""

from fractions import Fraction

import av
import numpy as np

FOV = 82  # of the simulator's usual camera
ENCODERS = {
    "h264": ("libx264", {"preset": "veryfast", "crf": "18"}),
    "h265": ("libx265", {"preset": "ultrafast", "crf": "16", "x265-params": "log-level=none"}),
    "vp9": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8"}),
}
MILLISECOND = Fraction(1, 1000)


def numbered(count):
    """Return frames that show their own number in binary, as eight bars."""
    bits = np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1)
    return [np.tile(np.repeat(row * 255, 12)[:, None], (64, 1, 3)) for row in bits]


def number_in(image):
    return int(np.packbits(np.atleast_3d(image)[32, 6::12, 0] > 127)[0])


def _picture(image, millisecond):
    picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
    picture.pts, picture.time_base = millisecond, MILLISECOND
    return picture


def film(path, images, codec="h264", times=None, prepare=None, pixels="yuv420p"):
    """Write a video, at 10 Hz or at `times` in milliseconds. `prepare` takes the stream."""
    name, options = ENCODERS[codec]
    layout = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", container_options=layout) as container:
        stream = container.add_stream(name, 10, {**options, "g": "12"})
        encoder = stream.codec_context
        (encoder.height, encoder.width), encoder.pix_fmt = images[0].shape[:2], pixels
        if times:
            encoder.time_base = MILLISECOND
        if prepare:
            prepare(stream)
        for number, image in enumerate(images):
            container.mux(stream.encode(_picture(image, times[number] if times else number * 100)))
        container.mux(stream.encode())
    return path


def packets(images, codec="h264", reordered=False):
    """Return each frame's number and bytes, in the order sent. Every twelfth is a key frame."""
    name, options = ENCODERS[codec]
    own = f"keyint=12:scenecut=0:open-gop=0:bframes={2 * reordered}:b-adapt=0"
    encoder = av.CodecContext.create(name, "w")
    encoder.options = {
        **options,
        "g": "12",
        "x264-params": own,
        "x265-params": f"log-level=none:{own}",
    }
    (encoder.height, encoder.width), encoder.pix_fmt = images[0].shape[:2], "yuv420p"
    encoder.time_base, encoder.framerate = MILLISECOND, Fraction(10)
    pictures = [*(_picture(image, number * 100) for number, image in enumerate(images)), None]
    return [(p.pts // 100, bytes(p)) for picture in pictures for p in encoder.encode(picture)]
