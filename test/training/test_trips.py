"""The simulated trips that the horizon and the reader learn from."""

# ruff: noqa: E402
import numpy as np
import pytest

from fptv_ros.road.ground_map import ROAD
from support import require

require("keras")

from fptv_training.roadmap import trips
from fptv_training.roadmap.horizon_maps import COUNTS, horizon_examples
from fptv_training.roadmap.scheme import HORIZON, SCHEME


def driven(scale, monkeypatch):
    """Return the same worlds' maps and targets, at one scale."""
    monkeypatch.setattr(trips, "SCALED", 1.0)
    monkeypatch.setattr(trips, "SCALES", (scale, scale))
    examples = [
        example
        for seed in range(6)
        for example in trips._examples(seed, SCHEME, {"ahead": horizon_examples})["ahead"]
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
