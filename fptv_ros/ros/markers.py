"""Draws results for RViz."""

import zlib
from typing import Any

from fptv_ros.display.maps import BEARINGS
from fptv_ros.junctions.exits import MANOEUVRES
from fptv_ros.junctions.horizon import Horizon
from fptv_ros.junctions.result import Result
from fptv_ros.messages.from_results import MessageBuilder

from .topics import message_class

ARROW_LENGTH = 8.0  # metres
REMEMBERED = 32  # junctions
COLOURS = {"early": (1.0, 0.7, 0.1), "final": (0.1, 0.8, 0.3)}
MARKER_LIFETIME = 300  # seconds


class Markers(MessageBuilder):
    """Points each exit's arrow where the horizon last saw that exit."""

    def __init__(self) -> None:
        super().__init__(message_class)
        self._headings: dict[str, list[float]] = {}

    def remember(self, horizon: Horizon) -> None:
        """Keep the headings of the exits ahead."""
        for junction in horizon.junctions:
            approach = horizon.pose.yaw + junction.approach
            self._headings[junction.id] = [approach + bearing for bearing in junction.bearings]
        while len(self._headings) > REMEMBERED:
            del self._headings[next(iter(self._headings))]

    def draw(self, result: Result, frame_id: str) -> Any:
        """Return an arrow for each exit and a label. A final result replaces its early one."""
        kind = message_class("visualization_msgs/msg/Marker")
        common = {
            "header": self.header(result.stamp, frame_id),
            "id": zlib.crc32(result.junction.encode()) >> 1,
            "color": self.new(
                "std_msgs/ColorRGBA",
                **dict(zip("rgba", (*COLOURS[result.stage], 1.0), strict=True)),
            ),
            "lifetime": self.new("builtin_interfaces/Duration", sec=MARKER_LIFETIME),
        }
        centre = result.centre
        square = [centre.yaw + turn for turn in BEARINGS.values()]  # if never on the horizon
        headings = self._headings.get(result.junction, square)
        markers = [
            kind(
                ns=way.label,
                type=kind.ARROW,
                action=kind.ADD if result.exits and way in result.exits else kind.DELETE,
                pose=self.pose(centre._replace(yaw=heading)),
                scale=self.xyz("Vector3", ARROW_LENGTH, 0.8, 0.8),
                **common,
            )
            for way, heading in zip(MANOEUVRES, headings, strict=True)
        ]
        label = kind(
            ns="label",
            type=kind.TEXT_VIEW_FACING,
            pose=self.pose(centre._replace(z=centre.z + 4)),
            scale=self.xyz("Vector3", 0, 0, 1.5),
            text=f"{result.junction}\n{result.label} {result.confidence:.2f}",
            **common,
        )
        return self.new("visualization_msgs/MarkerArray", markers=[*markers, label])
