import csv
import re

import numpy as np
import pytest

from fptv_ros import Exits, FptvError
from fptv_ros.common.geometry import EARTH_RADIUS, path_lengths
from fptv_ros.junctions.file import read_junctions
from fptv_ros.offline.drives.kitti_odometry import read_poses
from support import fptv, require

require("osmium")
from fptv_ros.offline.maps.labelling import label_drive, read_gps  # noqa: E402

DEGREE = np.degrees(1 / EARTH_RADIUS)  # per metre, at the equator
NODES = {
    1: (0, 0),
    2: (100, 0),
    3: (100, 50),
    4: (200, 0),
    5: (200, -100),
    6: (150, 0),
    7: (150, 30),
}
WAYS = {"residential": [[1, 2, 6, 4, 5], [2, 3]], "footway": [[6, 7]]}


@pytest.fixture
def town(tmp_path):
    nodes = "".join(
        f'<node id="{n}" lat="{y * DEGREE:.7f}" lon="{x * DEGREE:.7f}"/>'
        for n, (x, y) in NODES.items()
    )
    ways = [
        (kind, "".join(f'<nd ref="{n}"/>' for n in way))
        for kind, group in WAYS.items()
        for way in group
    ]
    text = "".join(
        f'<way id="{i + 1}">{refs}<tag k="highway" v="{kind}"/></way>'
        for i, (kind, refs) in enumerate(ways)
    )
    (tmp_path / "town.osm").write_text(f'<osm version="0.6">{nodes}{text}</osm>')
    route = [(x, 0) for x in range(200)] + [(200, -y) for y in range(44)]
    rows = "".join(f"{n},{y * DEGREE:.9f},{x * DEGREE:.9f}\n" for n, (x, y) in enumerate(route))
    (tmp_path / "gps.csv").write_text("frame,lat,lon\n" + rows)
    return tmp_path


@pytest.mark.parametrize("name", ["town.osm", "town.osm.pbf"])
def test_junctions_bends_and_stretches_are_labelled(town, capsys, name):
    osmium = require("osmium")
    with osmium.SimpleWriter(str(town / "town.osm.pbf")) as writer:
        for item in osmium.FileProcessor(str(town / "town.osm")):
            writer.add(item)
    _, output, _ = fptv(capsys, "label", "--osm", town / name, "--gps", town / "gps.csv")
    (town / "out.csv").write_text(output)
    entries = read_junctions(town / "out.csv").entries
    assert [entry.exits.label for entry in entries] == [
        "straight",
        "left_straight",
        "straight",
        "right",
    ]
    assert [entries[1].position[0], entries[3].position[0]] == pytest.approx([100, 200], abs=2)


def test_a_map_of_somewhere_else_is_refused(town):
    frames, lat_lon = read_gps(town / "gps.csv")
    with pytest.raises(FptvError, match="does not cover the drive"):
        label_drive(town / "town.osm", frames, lat_lon + 1)


def test_a_map_of_half_the_drive_says_what_it_leaves_out(town, caplog):
    frames, lat_lon = read_gps(town / "gps.csv")
    before = lat_lon[0] - np.arange(100, 0, -1)[:, None] * (0, DEGREE)
    entries = label_drive(town / "town.osm", np.arange(len(frames) + 100), np.r_[before, lat_lon])
    assert min(entry.position[0] for entry in entries) > 100
    assert re.search(r"does not cover \d\d m of the drive", caplog.text)


def test_rows_with_no_position_are_skipped(tmp_path):
    (tmp_path / "gps.csv").write_text("frame,lat,lon\n0,,\n1,NaN,nan\n2,49,8\n")
    assert [array.tolist() for array in read_gps(tmp_path / "gps.csv")] == [[2], [[49, 8]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frame,lat,lon\n0,0,0", "no rows with a position"),
        ("frame,x,y\n0,1,2", "needs the columns"),
        ("frame,lat,lon\n0,49,", r"gps\.csv:2: lon"),
    ],
)
def test_a_bad_gps_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "gps.csv").write_text(text)
    with pytest.raises(FptvError, match=message):
        read_gps(tmp_path / "gps.csv")


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_a_drive_of_a_few_metres_has_no_labels(town, count):
    frames, lat_lon = read_gps(town / "gps.csv")
    assert label_drive(town / "town.osm", frames[:count], lat_lon[1 : count + 1]) == []


def with_noise(lat_lon, metres):
    noise = np.random.default_rng(0).normal(0, metres * DEGREE, lat_lon.shape)
    return lat_lon + noise / (1, np.cos(np.radians(lat_lon[0, 0])))


@pytest.mark.parametrize(("every", "noise", "least"), [(1, 0, 64), (10, 2, 62)])
def test_real_maps_agree_with_published_labels(data, every, noise, least):
    agreed = []
    for route in sorted(data.glob("routes/*/approaches.csv")):
        frames, lat_lon = read_gps(route.with_name("gps.csv"))
        entries = label_drive(
            route.with_name("map.osm"), frames[::every], with_noise(lat_lon, noise)[::every]
        )
        metres = path_lengths(np.array(read_poses(route.with_name("poses.txt")))[:, :2])
        found = [
            (metres[min(e.position[0], len(metres) - 1)], e.exits.label)
            for e in entries
            if e.exits and e.exits.is_junction
        ]
        for row in csv.DictReader(route.read_text().splitlines()):
            if "_" in row["class"]:
                near = [
                    label for at, label in found if -3 <= at - metres[int(row["last_frame"])] <= 32
                ]
                agreed.append(near[:1] == [row["class"]])
    assert len(agreed) == 66
    assert sum(agreed) >= least


def test_rounding_and_noise_add_no_bends_to_a_real_route(data):
    frames, lat_lon = read_gps(data / "routes/09/gps.csv")
    clean, *others = (
        [entry.exits for entry in label_drive(data / "routes/09/map.osm", frames, fixes)]
        for fixes in (lat_lon, lat_lon.round(5), with_noise(lat_lon, 1))
    )
    assert sum(exits in (Exits.LEFT, Exits.RIGHT) for exits in clean) == 7
    assert others == [clean, clean]


@pytest.mark.parametrize(("name", "frames"), [("00", 200), ("06", 51), ("09", 702)])
def test_no_junction_is_invented_on_the_clips(data, name, frames):
    known = [
        e.position[0]
        for e in read_junctions(data / f"junctions/{name}.csv").entries
        if not e.exits or e.exits.is_junction
    ]
    entries = label_drive(
        data / f"routes/{name}/map.osm", *read_gps(data / f"routes/{name}/gps.csv")
    )
    found = [
        e.position[0] for e in entries if e.exits and e.exits.is_junction and e.position[0] < frames
    ]
    assert found
    assert all(min(abs(frame - other) for other in known) <= 5 for frame in found)


def test_published_lists_become_junction_files(data, capsys):
    _, output, _ = fptv(
        capsys,
        "label",
        "--ballardini",
        data / "routes/ballardini_list_sample.txt",
        data / "kitti_odometry/sequences/09",
    )
    rows = [row for row in csv.DictReader(output.splitlines()) if "_" in row["class"]]
    assert [row["class"] for row in rows] == ["left_straight_right"] + ["left_straight"] * 3
    assert [int(row["frame"]) for row in rows] == pytest.approx([210, 331, 408, 657], abs=10)
