import csv
import json
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import time

import av
import pytest
from rosbags.highlevel import AnyReader

from fptv_ros.junctions.exits import BY_LABEL
from fptv_ros.junctions.file import read_junctions
from support import LABELS, fptv

FPTV = [sys.executable, "-m", "fptv_ros"]


def test_json_holds_one_object_for_each_result_and_nothing_else(good):
    output = subprocess.run(
        [*FPTV, "replay", good.folder, good.bag, "--json"], check=True, capture_output=True
    ).stdout
    objects = [json.loads(line) for line in output.splitlines()]
    assert [(o["drive"], o["class"]) for o in objects if o["stage"] == "final"] == [
        (d, c) for d in ("drive", "bag") for c in LABELS
    ]
    assert {"junction", "stage", "frame", "class", "scores", "manoeuvre", "partial"} <= set(
        objects[0]
    )
    assert set(objects[0]["scores"]) == set(BY_LABEL)


def test_every_output_is_written_and_ids_stay_text(good, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "j.csv").write_text(
        f"id,frame,class\n=1+1,{good.frames[0]},left_straight\n<b>,{good.frames[1]},left\n"
    )
    outputs = ["--csv", "r.csv", "--report", "r.html", "--bag", "r", "--video", "r.mp4"]
    status, table, _ = fptv(capsys, "replay", good.folder, "--junctions", "j.csv", *outputs)
    assert status == 0
    assert LABELS[1] in table
    assert [
        row["junction"] for row in csv.DictReader((tmp_path / "r.csv").read_text().splitlines())
    ] == ["'=1+1"] * 2 + ["<b>"] * 2
    page = (tmp_path / "r.html").read_text()
    assert "<b>" not in page
    assert "http" not in page.replace("base64,", " ").split("<img")[0]
    assert page.index('href="#card-1"') < page.index('id="card-1"') < page.index('id="figures"')
    assert page.rindex("&lt;b&gt;") < page.rindex("=1+1")  # the mistake comes first
    with AnyReader([tmp_path / "r"]) as reader:
        ids = [
            reader.deserialize(data, c.msgtype).id
            for c, _, data in reader.messages()
            if c.topic.endswith("junction")
        ]
    assert ids == ["=1+1", "<b>"]
    with av.open("r.mp4") as video:
        (stream,) = video.streams
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert stream.frames == len(list(good.folder.glob("image_2/*")))


def test_geojson_puts_results_on_the_route(data, tmp_path, capsys):
    drive = data / "kitti_raw/2011_09_26/2011_09_26_drive_0009_sync"
    fptv(
        capsys, "replay", drive, "--junctions", data / "junctions", "--geojson", tmp_path / "r.json"
    )
    route, *points = json.loads((tmp_path / "r.json").read_text())["features"]
    assert len(points) == 9
    assert points[4]["geometry"]["coordinates"] == pytest.approx(
        route["geometry"]["coordinates"][200], abs=1e-7
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("replay nowhere", "nowhere"),
        ("replay .", "not a drive"),
        ("replay DRIVE --model nowhere", "nowhere"),
        ("replay DRIVE --junctions nowhere", "nowhere"),
        ("replay DRIVE --camera-height -1", "camera.height"),
        ("replay DRIVE --windows 30 25 10 12", "windows.l2"),
        ("replay DRIVE --geojson out", "no GPS"),
        ("replay DRIVE --video out.xyz", "out.xyz"),
        ("replay DRIVE --csv precious", "already exists"),
        ("bag DRIVE precious", "already exists"),
        ("bag DRIVE nowhere/out", "nowhere"),
        ("simulate precious", "already exists"),
        ("label --osm nowhere DRIVE", "no GPS"),
        ("train --recipe roadmap --out out", "--data"),
        ("evaluate", "--data"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_nothing(
    good, tmp_path, capsys, monkeypatch, arguments, named
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "precious").write_text("keep")
    status, _, error = fptv(
        capsys, *(good.folder if word == "DRIVE" else word for word in arguments.split())
    )
    assert (status, error.count("\n")) == (1, 1)
    assert named in error
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("precious", "keep")]


@pytest.mark.parametrize("command", ["bag DRIVE", "simulate", "replay DRIVE --video"])
def test_a_full_disk_leaves_nothing(good, tmp_path, command):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    words = (good.folder if word == "DRIVE" else word for word in command.split())
    arguments = [*FPTV, *words, tmp_path / "out.mp4"]
    done = subprocess.run(arguments, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_leaves_nothing(tmp_path):
    with subprocess.Popen(
        [*FPTV, "simulate", tmp_path / "out", "--places", "50"], stderr=subprocess.PIPE, text=True
    ) as process:
        while not list(tmp_path.glob("*/*/image_2/*")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == "fptv: error: interrupted\n"
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_every_job(good):
    command = [*FPTV, "replay", *[good.folder] * 20, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith(b"fptv: error: interrupted\n")
    assert process.returncode == 130


def test_json_lines_come_before_the_drive_ends(good, tmp_path):
    drive = shutil.copytree(good.folder, tmp_path / "drive")
    last = max(drive.glob("image_2/*"))
    last.unlink()
    os.mkfifo(last)  # It never opens, so the drive never ends.
    command = [*FPTV, "replay", drive, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        has_printed = select.select([process.stdout], [], [], 60)[0]
        process.send_signal(signal.SIGINT)
        lines = process.communicate()[0].splitlines()
    assert has_printed
    assert json.loads(lines[0])["stage"] == "early"
    assert process.returncode == 130


def test_a_closed_pipe_and_an_ascii_locale_lose_no_file(good, tmp_path):
    (tmp_path / "j.csv").write_text(f"id,frame\nStraße,{good.frames[0]}", encoding="utf-8")
    command = [*FPTV, "replay", good.folder, "--junctions", "j.csv", "--csv", "r.csv"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    with subprocess.Popen(command, cwd=tmp_path, env=ascii_only, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert "Straße,final" in (tmp_path / "r.csv").read_text(encoding="utf-8")


def test_the_report_says_that_frames_had_no_pose(good, video, tmp_path, capsys):
    poses = tmp_path / "poses.txt"
    poses.write_text("\n".join((good.folder / "poses.txt").read_text().splitlines()[:40]))
    fptv(
        capsys,
        "replay",
        video,
        "--camera-fov",
        82,
        "--poses",
        poses,
        "--report",
        tmp_path / "r.html",
    )
    assert re.search(
        r"<li>dashcam: skipped \d+: a frame had no odometry", (tmp_path / "r.html").read_text()
    )


def test_the_report_marks_where_the_camera_was_blind(good, tmp_path, capsys):
    drive = shutil.copytree(good.folder, tmp_path / "drive")
    for frame in sorted(drive.glob("image_2/*"))[-30:]:
        frame.write_bytes(b"")
    fptv(capsys, "replay", drive, "--report", tmp_path / "r.html")
    assert re.search(
        r'class="blind" [^>]*><title>blind for \d+ m', (tmp_path / "r.html").read_text()
    )


def test_simulate_is_seeded_and_holds_every_class(tmp_path, capsys):
    for name in "ab":
        fptv(capsys, "simulate", tmp_path / name, "--seed", 5)
    assert {
        entry.exits.label for entry in read_junctions(tmp_path / "a/junctions.csv").entries
    } == set(BY_LABEL)
    for file in ("poses.txt", "image_2/000100.jpg"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()


def test_help_imports_nothing_heavy():
    code = "import sys, fptv_ros.offline.cli.main as m; m.build_parser(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert not {"numpy", "cv2", "onnxruntime", "rosbags"} & set(modules)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_replay_opens_no_network_socket(good, tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"
    }
    trace = ["strace", "-f", "-e", "trace=socket,execve", "-o", tmp_path / "trace"]
    subprocess.run(
        [*trace, *FPTV, "replay", good.bag], check=True, env=environment, capture_output=True
    )
    assert "execve" in (tmp_path / "trace").read_text()
    assert "AF_INET" not in (tmp_path / "trace").read_text()


def test_bench_times_each_stage(good, capsys):
    status, output, _ = fptv(capsys, "bench", good.folder)
    assert status == 0
    assert all(
        stage in output
        for stage in ("decode", "prepare", "segmenter", "reader", "fnet", "ms per frame")
    )
