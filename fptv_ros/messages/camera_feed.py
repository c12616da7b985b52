"""One camera's images and `camera_info`, which can be understood only together."""

from collections import deque
from functools import partial
from typing import Any

from fptv_ros.camera.intrinsics import CameraInfo, Size, choose_lens
from fptv_ros.camera.pixels import compressed_size, convert_picture
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import Finding, Skipped
from fptv_ros.common.faults import Fault
from fptv_ros.motion.synchroniser import MAX_DELAY
from fptv_ros.pipeline import Event

from .inputs import IMAGES
from .to_events import BadMessage, FrameCounter, frame_of, to_camera_info
from .video_stream import VideoStream, codec_of

MAX_CAMERAS = 8


class CameraFeed:
    """Gives the lens again whenever the evidence for it changes.

    `frame` is the camera's in TF, and `setting` and `named` are what the user and the topics'
    names say of rectification.
    """

    def __init__(self, *, rectified: bool | None, loops: bool, colour: bool) -> None:
        self.frame = ""
        self.named: bool | None = None
        self.counters = {name: FrameCounter(loops=loops, colour=colour) for name in IMAGES}
        self.heard = 0  # nanoseconds of images
        self.setting, self._colour = rectified, colour
        self._info: CameraInfo | None = None
        self._size: Size | None = None
        self._basis: object = None  # of the lens that was last given
        self._earlier: deque[str] = deque(maxlen=MAX_CAMERAS)  # frames that images named
        self._rivals: set[str] = set()
        self._stamp = 0
        self._video: VideoStream | None = None

    @property
    def baseline(self) -> float:
        """How many metres left of its stereo pair's first camera this one is."""
        return self._info.baseline if self._info else 0.0

    def take_info(self, message: Any) -> list[Event]:
        """Take a `CameraInfo`."""
        if frame_of(message) not in self._rivals:
            self._info = to_camera_info(message)
        return self._lens()

    def take_image(self, name: str, message: Any, stamp: int) -> list[Event]:
        """Take an image. Of two cameras on one topic, the first is kept to until it stops."""
        frame = frame_of(message)
        if frame != self.frame:
            is_fresh = abs(stamp - self._stamp) <= MAX_DELAY
            if is_fresh and frame in self._rivals:
                return [Skipped(BadMessage.TWO_CAMERAS(self.frame, frame))]
            # Only a name that returns shows a rival: some drivers name each image anew.
            has_returned = is_fresh and frame in self._earlier
            self._rivals = set(self._earlier) - {frame} if has_returned else set()
            self._earlier.append(frame)
            self.frame = frame
        self.heard += min(abs(stamp - self._stamp), MAX_DELAY)
        is_rewound, self._stamp = stamp < self._stamp - MAX_DELAY, stamp
        is_raw = name == IMAGES[0]
        if not is_raw and (codec := codec_of(message)):
            if is_rewound or not self._video or self._video.codec != codec:
                self._video = VideoStream(codec)
            return self._count(self._video.take(message.data, stamp), self.counters[name])
        size = (message.width, message.height) if is_raw else compressed_size(message.data)
        self._size = size or self._size
        return [*self._lens(), self.counters[name](message, stamp)]

    def _count(self, pictures: list[tuple[int, Any]], counter: FrameCounter) -> list[Event]:
        """Return the events of what a video stream gave. A frame that is lost keeps its number."""
        events: list[Event] = []
        for stamp, picture in pictures:
            frame = counter.frame(stamp, partial(convert_picture, picture, colour=self._colour))
            if isinstance(picture, Fault):
                events.append(Skipped(picture))
            else:
                self._size = picture.width, picture.height
                events += [*self._lens(), frame]
        return events

    def _lens(self) -> list[Event]:
        info, basis = self._info, (self._info, self._size, self.named, self.setting)
        if not info or basis == self._basis or not (all(info.size) or self._size):
            return []
        self._basis = basis
        try:
            camera, why = choose_lens(info, self._size, setting=self.setting, named=self.named)
        except BadMessageError as error:
            return [Skipped(BadMessage.CAMERA_INFO(error.fault))]
        return [camera, Finding("calibration", why)]
