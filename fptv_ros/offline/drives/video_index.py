"""Lists a video file's frames, without decoding any."""

from array import array
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND

from .sidecars.times import parse_stamp

MAX_SHORTFALL = 1.0  # seconds by which a whole file's packets may end before its header says
MAX_REORDERING = 10.0  # seconds by which a packet may be shown before the one that it follows
# Cameras write tags in any encoding. PyAV bears that by itself from 19 on, which needs Python 3.11.
LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}


def open_video(path: Path) -> tuple[InputContainer, VideoStream]:
    """Return a file and its first video stream. Dashcams put the rear camera second."""
    try:
        container: InputContainer = av.open(
            str(path.absolute()), "r", container_options={"fflags": "+genpts"}, **LENIENT
        )
    except av.FFmpegError as error:
        why = (
            error.strerror
            if isinstance(error, OSError)
            else "not a video, or cut off before its index was written"
        )
        raise FptvError(f"{path}: {why}") from error
    if not container.streams.video or not container.streams.video[0].codec_context:
        container.close()
        raise FptvError(f"{path}: holds no video that can be decoded")
    return container, container.streams.video[0]


class VideoIndex:
    """`ticks` holds the frames' times in the file's own unit, in the order shown.

    `keys` holds those of the key frames, and `damage` says why the file ends early, if it does.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.damage = path, ""
        container, stream = open_video(path)
        with container:
            self._unit = stream.time_base or 0
            self.aspect = float(stream.sample_aspect_ratio or 1)  # of a pixel
            self.created = _creation_time(container)
            ticks, keys = self._scan(container, stream)
        if not keys:
            raise FptvError(f"{path}: holds no whole frame")
        self.ticks, self.keys = np.unique(ticks), np.unique(keys)

    def stamp(self, number: int) -> int:
        """Return the nanoseconds from the first frame to another."""
        return round(int(self.ticks[number] - self.ticks[0]) * self._unit * SECOND)

    def _scan(
        self, container: InputContainer, stream: VideoStream
    ) -> tuple["array[int]", "array[int]"]:
        ticks, keys, end, is_cut = array("q"), array("q"), 0.0, False
        try:
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:  # The sound may run on longer.
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream_index != stream.index or not packet.size:
                    continue
                tick = self._checked(packet.pts, ticks)
                if packet.is_keyframe:
                    keys.append(tick)
                if not ((is_cut := packet.is_corrupt) or packet.is_discard):
                    ticks.append(tick)
        except av.FFmpegError as error:
            self.damage = str(error.strerror)
        promised = (container.duration or 0) / av.time_base
        if promised - end > MAX_SHORTFALL:
            self.damage = f"it ends at {end:.1f} s of {promised:.1f} s"
        elif is_cut:
            self.damage = "its last frame is cut off"
        return ticks, keys if ticks else ticks

    def _checked(self, tick: int | None, earlier: "array[int]") -> int:
        if tick is None:
            raise FptvError(
                f"{self.path}: has no timestamps; give it some with "
                f"`ffmpeg -r RATE -i {self.path.name} -c copy video.mp4`"
            )
        if earlier and (earlier[-1] - tick) * self._unit > MAX_REORDERING:
            raise FptvError(
                f"{self.path}: its timestamps start again after about {len(earlier)} frames; "
                "give joined clips one by one, or join them with ffmpeg's concat"
            )
        return tick


def _creation_time(container: InputContainer) -> int | None:
    with suppress(FptvError):
        return parse_stamp(container.metadata.get("creation_time", ""), "")
    return None
