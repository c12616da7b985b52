"""Finds the node's inputs among a bag's topics."""

import re
from collections.abc import Callable

from fptv_ros.common.errors import FptvError
from fptv_ros.messages.inputs import CHOOSABLE, IMAGES, TYPES

from .bag_storage import BagStorage
from .base import Selection

MAX_LISTED = 40
# These have the types of motion, but say what is wanted or planned.
_INTENTION = re.compile(r"cmd|command|goal|initial_?pose|setpoint|target|desired")


class BagTopics:
    """`inputs` maps input names to the only topic of each kind, and `unchosen` lists the rest."""

    def __init__(
        self, storage: BagStorage, selection: Selection, frame_of: Callable[[str], str | None]
    ) -> None:
        self._storage, self._selection = storage, selection
        self.image = self._choose_camera()
        kind = next(name for name in IMAGES if storage.topics[self.image] in TYPES[name])
        self.inputs, self.unchosen = {kind: self.image}, dict[str, list[str]]()
        for name in CHOOSABLE:
            topics = self._of_type(name)
            if wanted := selection.topics.get(name):
                self.inputs[name] = self._named(name, wanted, topics)
            elif len(topics := [t for t in topics if not _INTENTION.search(t)]) > 1:
                self.unchosen[name] = topics
            elif topics:
                self.inputs[name] = topics[0]
        others = {
            "camera_info": self._calibrations(frame_of),
            "junction": [t for t in self._of_type("junction") if t.endswith("junction")],
            **{name: self._transforms(name) for name in ("tf", "tf_static")},
        }
        self.inputs |= {name: topics[0] for name, topics in others.items() if topics}

    def choices(self, name: str) -> str:
        """Say that an input has several topics, and how to choose one."""
        return f"more than one {CHOOSABLE[name]} topic; {self._choose(name, self.unchosen[name])}"

    def refusal(self, problem: str) -> FptvError:
        """Return an error that says what the bag lacks, and what it has."""
        storage = self._storage
        found = [
            f"{t} ({storage.topics.get(t, 'not ROS messages')})" for t in sorted(storage.counts)
        ]
        rest = f" and {len(found) - MAX_LISTED} more" if len(found) > MAX_LISTED else ""
        return FptvError(f"{storage.path}: {problem}; it has {', '.join(found[:MAX_LISTED])}{rest}")

    def _choose_camera(self) -> str:
        images = [t for t in self._of_type(*IMAGES) if not t.endswith("/compressedDepth")]
        if not images:
            raise self.refusal(f"no camera topic, of {' or '.join(TYPES[n][0] for n in IMAGES)}")
        if self._selection.camera:
            return self._named("camera", self._selection.camera, images)
        originals = [topic for topic in images if topic.rpartition("/")[0] not in images]
        if len(originals) > 1:
            choose = self._choose("camera", originals)
            raise FptvError(f"{self._storage.path}: more than one camera topic; {choose}")
        return originals[0]

    def _named(self, option: str, wanted: str, topics: list[str]) -> str:
        if (topic := f"/{wanted.lstrip('/')}") in topics:
            return topic
        problem = f"no {CHOOSABLE.get(option, option)} topic {wanted}"
        if not topics:
            raise self.refusal(problem)
        raise FptvError(f"{self._storage.path}: {problem}; {self._choose(option, topics)}")

    def _choose(self, option: str, topics: list[str]) -> str:
        return "choose " + " or ".join(self._selection.spelling.format(option, t) for t in topics)

    def _calibrations(self, frame_of: Callable[[str], str | None]) -> list[str]:
        """Return the `CameraInfo` topics in the image's namespace, or else in its frame."""
        infos = self._of_type("camera_info")
        beside = [info for info in infos if self.image.startswith(info[: info.rfind("/") + 1])]
        if len(beside) == 1:
            return beside
        frame = frame_of(self.image) if infos else None
        same_frame = [info for info in beside or infos if frame_of(info) == frame]
        return sorted(beside, key=lambda i: (-i.count("/"), i not in same_frame)) or same_frame

    def _transforms(self, name: str) -> list[str]:
        """Return the TF topics of a kind, with the one in the camera's namespace first."""
        topics = [topic for topic in self._of_type(name) if topic.endswith(f"/{name}")]
        ours = [topic for topic in topics if self.image.startswith(topic.removesuffix(name))]
        return sorted(ours, key=len, reverse=True) or topics

    def _of_type(self, *names: str) -> list[str]:
        types = [msgtype for name in names for msgtype in TYPES[name]]
        return sorted(topic for topic, msgtype in self._storage.topics.items() if msgtype in types)
