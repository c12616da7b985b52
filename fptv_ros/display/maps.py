"""Draws ground maps, with a scale: the one around a junction, and the horizon's."""

import math

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import MANOEUVRES, Exits
from fptv_ros.junctions.horizon import LIKELY, Horizon
from fptv_ros.junctions.result import GroundMap
from fptv_ros.road.ground_map import GROUND, PATH, ROAD, SEEN

from .drawing import ASPHALT, BACKGROUND, DRIVEN, EXIT, HIDDEN, OTHER_GROUND, TEXT, arrows, tag

LEGEND = {
    "road": ASPHALT,
    "other ground": OTHER_GROUND,
    "hidden": HIDDEN,
    "not seen": BACKGROUND,
    "driven": DRIVEN,
    "exit": EXIT,
}
BEARINGS = dict(zip(MANOEUVRES, (math.pi / 2, 0.0, -math.pi / 2), strict=True))
SCALE_BAR = 10  # metres


def draw_map(ground_map: GroundMap, exits: Exits | None, side: int) -> Array:
    """Return a BGR image `side` pixels high, with a class's exits at its place. Ahead is up."""
    rows, columns = ground_map.cells.shape[:2]
    cells = cv2.resize(ground_map.cells, (side * columns // rows, side))
    road, ground, seen, path = (cells[..., channel, None] for channel in (ROAD, GROUND, SEEN, PATH))
    mixed = road * ASPHALT + ground * OTHER_GROUND + (1 - road - ground) * HIDDEN
    mixed = np.where(seen > 0.02, mixed, BACKGROUND)
    image: Array = np.clip(mixed + 0.8 * path * (DRIVEN - mixed), 0, 255).astype(np.uint8)
    bearings = (bearing for way, bearing in BEARINGS.items() if exits and way in exits)
    arrows(image, *_pixel(ground_map, side, 0, 0), bearings, side / 4, max(2, side // 90))
    bar = round(SCALE_BAR * side / rows / ground_map.cell)
    tag(image, f"{SCALE_BAR} m", 6, side - 14)
    cv2.rectangle(image, (4, side - 7), (4 + bar, side - 5), TEXT, -1)
    return image


def draw_horizon(horizon: Horizon, side: int) -> Array | None:
    """Return the map around the vehicle, with each junction ahead and its distance."""
    ground_map, origin = horizon.ground_map, horizon.map_pose
    if ground_map is None or origin is None:
        return None
    image = draw_map(ground_map, None, side)
    for junction in horizon.junctions:
        centre = horizon.pose.moved(junction.ahead, junction.left)
        x, y = _pixel(ground_map, side, *origin.to_local(*centre[:2]))
        facing = horizon.pose.yaw - origin.yaw + junction.approach
        exits = junction.exits
        bearings = (
            facing + e.bearing for way, e in junction.ways.items() if exits and way in exits
        )
        arrows(image, x, y, bearings, side / 8, 3 if junction.probability >= LIKELY else 1)
        tag(image, f"{junction.ahead:.0f} m", x + 12, y + 26, EXIT)
    vehicle = _pixel(ground_map, side, *origin.to_local(*horizon.pose[:2]))
    cv2.drawMarker(image, vehicle, DRIVEN, cv2.MARKER_TRIANGLE_UP, 16, 3, cv2.LINE_AA)
    return image


def _pixel(ground_map: GroundMap, side: int, ahead: float, left: float) -> tuple[int, int]:
    cell = np.array(ground_map.centre) + 0.5 - np.array([left, ahead]) / ground_map.cell
    x, y = np.round(cell * side / len(ground_map.cells)).astype(int).tolist()
    return x, y
