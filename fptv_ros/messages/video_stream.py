"""Decodes a topic of video packets. Each depends on those before it, so none can be left out."""

import re
from typing import Any

from fptv_ros.camera.pixels import Undecodable
from fptv_ros.common.faults import Cause, Fault

# Publishers name the codec, as in `h264`, or their encoder, as in `libx265` or `hevc_nvenc`.
CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "vp9": "vp9"}
MAX_REORDERING = 16  # frames that a decoder may hold back


class NoVideo(Cause):
    """Why a packet gives no frame."""

    UNINSTALLED = "a topic of {} video needs PyAV; install it with `pip install av`"
    NO_KEY = "the video stream had not yet sent a key frame with its parameter sets"


def codec_of(message: Any) -> str | None:
    """Return FFmpeg's name for the codec of a message, if it is a video packet."""
    text = message.format if hasattr(message, "format") else message.encoding
    return next((name for name, names in CODECS.items() if re.search(names, text.lower())), None)


class VideoStream:
    """One unbroken stream. Its frames are converted to pixels only if they are loaded."""

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._pending: set[int] = set()  # the stamps of packets whose frames have not come out
        self._lost: Fault = NoVideo.NO_KEY()
        try:
            import av  # noqa: PLC0415 (a vehicle with no such topic does not need it)
        except ImportError:
            self._decoder: Any = None
        else:
            self._av, self._decoder = av, av.CodecContext.create(codec, "r")
            self._decoder.thread_count = 1  # Some releases' H.265 hangs with more.

    def take(self, data: Any, stamp: int) -> list[tuple[int, Any]]:
        """Return stamps in the order shown, each with PyAV's frame or the fault that lost it."""
        if self._decoder is None:
            return [(stamp, NoVideo.UNINSTALLED(self.codec))]
        self._pending.add(stamp)
        found = []
        for picture in self._decode(data, stamp):
            found += [(at, self._lost) for at in sorted(self._pending) if at < picture.pts]
            self._pending = {at for at in self._pending if at > picture.pts}
            found.append((picture.pts, self._lost if picture.is_corrupt else picture))
            if not picture.is_corrupt:
                self._lost = Undecodable.VIDEO()
        if len(self._pending) > MAX_REORDERING:
            self._pending.remove(oldest := min(self._pending))
            found.append((oldest, self._lost))
        return found

    def _decode(self, data: Any, stamp: int) -> list[Any]:
        if not len(data):  # An empty packet would end the stream.
            return []
        packet = self._av.Packet(len(data))  # This has the padding that decoders read into.
        packet.update(data)
        packet.pts = stamp
        try:
            return [picture for picture in self._decoder.decode(packet) if picture.pts is not None]
        except self._av.FFmpegError:
            return []
