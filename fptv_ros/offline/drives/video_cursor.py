"""Decodes a video file's frames when they are asked for, which is nearly in order."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av

from fptv_ros.camera.pixels import Undecodable
from fptv_ros.common.errors import BadMessageError

from .video_index import VideoIndex, open_video

# Recent frames are kept, as one may be asked for after those that follow it.
KEPT_FRAMES = 32
KEPT_PIXELS = KEPT_FRAMES * 1920 * 1080
MIN_LEAP = 60  # frames that a seek must save
THREADS = 8  # Each decodes one frame ahead while the classifier works, on however few cores.


class VideoCursor:
    """Decodes on from where it is, unless a key frame is a much shorter way.

    `is_failing` says that the latest frame asked for could not be decoded.
    """

    def __init__(self, index: VideoIndex) -> None:
        self.is_failing = False
        self._index, self._lock = index, threading.Lock()
        self._recent: deque[av.VideoFrame] = deque()
        self._pictures: Iterator[av.VideoFrame] | None = None
        self._start = self._reached = -1  # frames from the first to the second have been tried

    def picture(self, number: int) -> av.VideoFrame:
        """Return a frame as the decoder gives it, or raise `BadMessageError`. On any thread."""
        with self._lock:
            return self._find(number)

    def _find(self, number: int) -> av.VideoFrame:
        ticks, keys = self._index.ticks, self._index.keys
        key = max(int(keys.searchsorted(ticks[number], "right")) - 1, 0)
        start = min(int(ticks.searchsorted(keys[key])), number)
        if not self._pictures or number < self._start or start > self._reached + MIN_LEAP:
            # Some containers seek by the time of decoding, and so land one key frame late.
            self._pictures = _decode(self._index.path, int(keys[key - 1]) if key > 1 else None)
            self._recent.clear()
            self._start, self._reached = start, -1
        while self._reached < number:
            self._keep(next(self._pictures, None))
        found = next((p for p in reversed(self._recent) if p.pts == ticks[number]), None)
        self.is_failing = found is None
        if found is None:
            raise BadMessageError(Undecodable.VIDEO())
        return found

    def _keep(self, picture: av.VideoFrame | None) -> None:
        ticks = self._index.ticks
        if picture is None:
            self._reached = len(ticks)
        elif picture.pts is not None:
            self._reached = int(ticks.searchsorted(picture.pts))
            if not self._recent:
                self._start = min(self._start, self._reached)
            if not picture.is_corrupt:
                self._recent.append(picture)
            if len(self._recent) > min(KEPT_FRAMES, KEPT_PIXELS / picture.width / picture.height):
                self._start = int(ticks.searchsorted(self._recent.popleft().pts or 0)) + 1


def _decode(path: Path, tick: int | None) -> Iterator[av.VideoFrame]:
    """Yield what can be decoded, from the key frame at a tick or else from the start."""
    container, stream = open_video(path)
    stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", THREADS
    # AVI says only when each packet is decoded, so its frames take those times as they come out.
    is_guessed = container.format.name == "avi" and stream.codec_context.has_b_frames
    times: deque[int | None] = deque()

    def decode(packet: Any) -> Iterator[av.VideoFrame]:
        with suppress(av.FFmpegError):
            pictures = stream.decode(packet)
            if is_guessed and packet:
                times.append(packet.pts)
            for picture in pictures:
                picture.pts = times.popleft() if times else picture.pts
                yield picture

    with container:
        with suppress(av.FFmpegError):  # The index has noted a file that ends so.
            if tick is not None:
                container.seek(tick, stream=stream)
            for packet in container.demux(stream):
                if packet.size and not packet.is_corrupt:
                    yield from decode(packet)
        yield from decode(None)
