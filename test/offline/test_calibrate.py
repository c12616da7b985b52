import json
import shutil

import cv2
import numpy as np
import pytest
from ruamel.yaml import YAML

from fptv_ros.ros.parameters import Configuration
from support import fptv


def test_the_mount_is_printed_as_json_and_as_a_file_that_the_node_takes(good, capsys):
    status, output, _ = fptv(capsys, "calibrate", good.bag, "--json")
    values = json.loads(output)
    assert status == 0
    assert values == pytest.approx({"height": 1.65, "pitch": 0, "yaw": 0, "roll": 0}, abs=1)
    assert max(abs(values["pitch"]), abs(values["roll"])) < 0.5
    assert values["height"] == pytest.approx(1.65, rel=0.05)
    camera = YAML().load(fptv(capsys, "calibrate", good.bag)[1])["/**"]["ros__parameters"]["camera"]
    settings = Configuration({f"camera.{n}": float(value) for n, value in camera.items()}).camera
    assert {name: getattr(settings, name) for name in values} == values


def test_what_cannot_be_told_is_null_and_the_command_fails(good, tmp_path, capsys):
    drive, rng = shutil.copytree(good.folder, tmp_path / "drive"), np.random.default_rng(0)
    for file in drive.glob("image_2/*"):
        cv2.imwrite(str(file), rng.integers(5, 40, (224, 640), np.uint8))
    status, output, error = fptv(capsys, "calibrate", drive, "--json")
    assert (status, set(json.loads(output).values())) == (1, {None})
    assert "covered lens" in error
