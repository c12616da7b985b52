"""Drives a simulated vehicle through a world."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND, Frame, Odometry
from fptv_ros.common.geometry import Pose, path_lengths, points_along
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.exits import Exits
from fptv_ros.pipeline import Event

from .layout import LEAD_OUT, Road, Site, plan, smooth, wander
from .lenses import as_pinhole
from .render import Renderer
from .world import World

CAMERA = Camera.from_fov(640, 224, 82.0)
MOUNT = Mount()
RATE = 10.0  # hertz
SETTLE = 8  # metres of the path's start that smoothing distorts
RUN_ON = 22  # metres driven after the last place
SIDEWAYS_ACCELERATION = 2.0  # metres per second squared


class SimulatedDrive:
    """A seeded drive past one place of each class given. Frames are rendered on demand."""

    def __init__(
        self,
        seed: int,
        classes: Sequence[Exits],
        camera: Camera = CAMERA,
        mount: Mount = MOUNT,
        gaps: tuple[int, int] = (55, 80),
        winding: float = 0.005,
        *,
        decoys: bool = False,
        rate: float = RATE,
    ) -> None:
        self.name, self.camera, self.mount, self.rate = f"sim-{seed}", camera, mount, rate
        rng = np.random.default_rng(seed)
        self.world = World(rng, plan(rng, classes, gaps, winding), decoys=decoys)
        self.poses = _drive(rng, self.world.path[SETTLE : RUN_ON - LEAD_OUT], rate)
        self.frame_count: int | None = len(self.poses)
        self.renderer = Renderer(self.world, seed)

    @property
    def sites(self) -> list[Site]:
        """The places, in the order met."""
        return self.world.layout.sites

    def entries(self) -> Iterator[Entry]:
        """Yield each place with its class and the frame nearest to its centre."""
        for site in self.sites:
            offsets = np.array(self.poses)[:, :2] - self.world.layout.spine[site.metre]
            frame = int(np.hypot(*offsets.T).argmin())
            yield Entry(f"sim-{frame}", (frame,), site.exits, "simulated")

    def events(self) -> Iterator[Event]:
        """Yield the calibration, and then each pose and frame."""
        yield self.camera
        pinhole, distort = as_pinhole(self.camera)

        def render(pose: Pose) -> Array:
            return distort(self.renderer.frame(pinhole, self.mount, pose))

        for number, pose in enumerate(self.poses):
            stamp = round(number * SECOND / self.rate)
            yield Odometry(stamp, pose)
            yield Frame(stamp, number, partial(render, pose))


def _drive(rng: np.random.Generator, path: Array, rate: float) -> list[Pose]:
    """Follow a path, slowing for turns, with the body nodding a little."""
    lengths, headings = path_lengths(path), Road(path, 0).headings
    curvature = np.abs(np.gradient(headings, lengths))
    cruise = rng.uniform(7, 13)
    speeds = smooth(np.minimum(cruise, np.sqrt(SIDEWAYS_ACCELERATION / (curvature + 1e-6))), 2.0)
    times = np.concatenate([[0], np.cumsum(np.diff(lengths) / speeds[1:])])
    distances = np.interp(np.arange(0, times[-1], 1 / rate), times, lengths)
    states = points_along(np.column_stack([path, headings]), lengths, distances)
    nods = math.radians(0.2) * wander(rng, len(states), 3.0 * rate / RATE)
    return [
        Pose(x, y, yaw, 0.0, nod)
        for (x, y, yaw), nod in zip(states.tolist(), nods.tolist(), strict=True)
    ]
