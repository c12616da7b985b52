"""Writes videos, in the H.264 that browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError

CONTAINERS = {".mp4": {"movflags": "faststart"}, ".avi": {}}  # with their options


@contextmanager
def video_writer(
    path: Path, size: tuple[int, int], rate: float
) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds a BGR frame of an even width and height."""
    if (options := CONTAINERS.get(path.suffix.lower())) is None:
        raise FptvError(
            f"{path.name}: cannot write a video; the name must end in {' or '.join(CONTAINERS)}"
        )
    try:
        with av.open(str(path.absolute()), "w", container_options=options) as container:
            hertz = Fraction(rate).limit_denominator(1001)
            stream = container.add_stream("libx264", hertz, {"preset": "veryfast"})
            codec = stream.codec_context
            (codec.width, codec.height), codec.pix_fmt = size, "yuv420p"

            def add(image: Array) -> None:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))

            yield add
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise FptvError(f"{path.name}: cannot write the video: {error.strerror}") from error
