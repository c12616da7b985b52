"""The simulated trips that the horizon and the reader learn from."""

# ruff: noqa: E402
import numpy as np
import pytest

from fptv_ros.camera.lens import Camera
from fptv_ros.junctions.exits import Exits
from fptv_ros.offline.sim.decoys import Decoys
from fptv_ros.offline.sim.layout import plan
from fptv_ros.offline.sim.parts import Solid, corners
from fptv_ros.offline.sim.world import PIECE, World
from fptv_ros.road.ground_map import ROAD
from support import require

require("keras")

from fptv_training.roadmap import trips
from fptv_training.roadmap.horizon_maps import COUNTS, horizon_examples
from fptv_training.roadmap.scheme import HORIZON, SCHEME
from fptv_training.roadmap.terrain import banked


def driven(scale, monkeypatch):
    """Return the same worlds' maps and targets, at one scale."""
    monkeypatch.setattr(trips, "SCALED", 1.0)
    monkeypatch.setattr(trips, "SCALES", (scale, scale))
    examples = [
        example
        for seed in range(6)
        for example in trips._examples(seed, SCHEME, horizon_examples, hard=True)
    ]
    return map(np.stack, zip(*examples, strict=True))


def test_a_larger_town_has_wider_roads_and_its_junctions_still_lie_on_them(monkeypatch):
    grid, widths = HORIZON.grid, []
    for scale in (0.8, 1.6):
        maps, targets = driven(scale, monkeypatch)
        road = maps[..., ROAD] > 127
        widths.append(np.median(road[:, round(grid.row - 14 / grid.cell)].sum(1)))
        ahead, left = targets[..., 0], targets[..., 1]
        index, site = np.nonzero((targets[..., COUNTS] > 0) & (np.hypot(ahead - 14, left) < 5))
        rows = np.rint(grid.row - ahead[index, site] / grid.cell).astype(int)
        columns = np.rint(grid.centre[0] - left[index, site] / grid.cell).astype(int)
        assert len(index) > 8
        assert road[index, rows, columns].mean() > 0.8
    assert widths[1] / widths[0] == pytest.approx(2, rel=0.3)


def test_walls_run_up_to_the_corners_of_a_hard_world_and_onto_no_road():
    count = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        world = World(rng, plan(rng, [Exits(7)], (50, 60), 0.005), hard=True)
        pieces = world.boxes[(world.boxes[:, 4] == PIECE) & (world.boxes[:, 0] != Solid.CAR)]
        count += len(pieces)
        for points, width in world.layout.roads:
            gaps = np.linalg.norm(corners(pieces)[..., None, :] - points, axis=-1)
            assert (gaps > width / 2).all()
    assert count > 12


def test_a_forecourt_lies_on_the_far_side_of_a_t_junction(monkeypatch):
    beyond = []

    def note(_, road, side):
        heading, step = layout.approach(layout.sites[0]), (road.beside(side) - road.points)[0]
        beyond.append(step @ (np.cos(heading), np.sin(heading)))

    monkeypatch.setattr(Decoys, "_on_plain_road", lambda *_: [])
    monkeypatch.setattr(Decoys, "_forecourt", note)
    for seed in range(30):
        rng = np.random.default_rng(seed)
        layout = plan(rng, [Exits.LEFT | Exits.RIGHT], (50, 60), 0.005)
        Decoys(rng, layout, layout.spine, forecourts=True)
    assert len(beyond) > 5
    assert min(beyond) > 0.3


@pytest.mark.parametrize(("right", "rise"), [(-6, 0.4), (-1, 0), (1, 0), (6, -0.2)])
def test_a_bank_moves_the_ground_to_where_its_height_puts_it(right, rise):
    camera, ahead = Camera(400, 200, 200.0, 600.0, 200.0, 20.0), 10.0
    column, flat = round(camera.cx + camera.fx * right / ahead), np.zeros((200, 400), np.uint8)
    flat[round(camera.cy + camera.fy / ahead) :] = 255
    edge = banked(flat, camera, 2.0, np.array([0.1, -0.05]))[:, column].argmax()
    assert edge == pytest.approx(camera.cy + camera.fy * (1 - rise) / ahead, abs=1)
