"""Tiny runs of the real training code, on the real published weights."""

import json
import shutil

import numpy as np
import pytest

from fptv_ros import Pipeline
from fptv_ros.inference.runtimes.tensorrt_builder import build_engine
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.offline.cli.main import main
from fptv_ros.offline.evaluation import protocol, replica
from support import LABELS, finals, fptv, labels, require, rtx_builder

keras = require("keras")


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    root = tmp_path_factory.mktemp("training")
    main(["simulate", str(root / "drive"), "--places", "4", "--seed", "2"])
    drive = [root / "drive", "--junctions", root / "drive/junctions.csv"]
    return [*drive, "--work", root / "work", "--effort", "0.01"]


@pytest.fixture(scope="module")
def paper(dataset):
    out = dataset[0].with_name("paper")
    assert (
        main(
            list(
                map(
                    str,
                    [
                        "train",
                        "--recipe",
                        "paper",
                        *dataset,
                        "--windows",
                        10,
                        13,
                        2,
                        2,
                        "--out",
                        out,
                    ],
                )
            )
        )
        == 0
    )
    return out


def test_a_trained_paper_model_classifies_a_drive(paper, good):
    results = list(Pipeline(paper).replay(good.folder, good.junctions))
    assert [len(result.ranking) for result in results] == [7] * 4
    assert all(0 in result.scores for result in finals(results))  # the mask


def test_a_paper_model_says_that_it_needs_junctions(paper, good, capsys):
    assert "--junctions" in fptv(capsys, "replay", good.folder, "--model", paper)[2]


@pytest.mark.parametrize("name", ["tnet", "flow_encoder", "fnet"])
def test_the_paper_graphs_build_engines(paper, name):
    assert len(build_engine(rtx_builder(), paper / f"{name}.onnx", "fp16")) > 1_000_000


def test_cross_validation_tests_a_held_out_place_in_each_split(dataset, capsys):
    _, output, _ = fptv(
        capsys,
        "evaluate",
        "--cross-validate",
        "paper",
        *dataset,
        "--windows",
        10,
        13,
        2,
        2,
        "--json",
    )
    assert "/10)" in json.loads(output.splitlines()[0])["rows"][-1][1]  # 5 splits, 1 place, 2 twins


def test_the_published_protocol_trains_and_scores_each_network(dataset, monkeypatch, capsys):
    monkeypatch.setattr(protocol, "SPLITS", 1)
    monkeypatch.setattr(protocol, "CLASSES", CLASSES[:2])
    for name, value in {"CLASSES": CLASSES[:2], "IMAGES": (4, 4), "PASSAGES": 4}.items():
        monkeypatch.setattr(replica, name, value)
    options = [*dataset[3:], "--windows", 10, 13, 2, 2, "--json"]
    _, output, _ = fptv(capsys, "evaluate", "--suite", "simulated-paper", *options)
    scores = {name: score for name, score, _ in json.loads(output.splitlines()[0])["rows"]}
    assert all("/2)" in scores[name] for name in ("T-Net", "F-Net, of three manoeuvres", "fused"))


def test_fine_tuning_changes_only_the_reader_and_keeps_it_right(dataset, good, tmp_path, capsys):
    start = shutil.copytree(good.pipeline.model.folder, tmp_path / "start")
    manifest = json.loads((start / "manifest.json").read_text())
    manifest["windows"]["l4"] = 9.0
    (start / "manifest.json").write_text(json.dumps(manifest))
    options = ["--model", start, "--out", tmp_path / "tuned"]
    assert fptv(capsys, "train", "--fine-tune", *dataset, *options)[0] == 0
    tuned, base = Pipeline(tmp_path / "tuned"), good.pipeline.model
    assert {name for name in base.files if base.files[name] != tuned.model.files[name]} == {
        "reader.onnx",
        "reader_weights.npz",
    }
    assert tuned.windows.l4 == 9
    assert tuned.model.parameters.keys() == base.parameters.keys()
    assert labels(tuned.replay(good.folder, good.junctions)) == LABELS


def test_the_roadmap_recipe_trains_from_masks(data, good, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("fptv_training.roadmap.segmenter.BATCH", 16)
    monkeypatch.setattr("fptv_training.roadmap.segmenter.PLAIN", 10)
    for pattern in (
        "camvid/train/0006R0_f0114*",
        "camvid/trainannot/0006R0_f0114*",
        "kitti_road/*/um_*000000.*",
        "bdd100k/*/00a9cd6b*",
    ):
        for file in data.glob(f"road_masks/{pattern}"):
            (tmp_path / file.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, tmp_path / file.relative_to(data))
    options = [
        "--data",
        tmp_path,
        "--work",
        tmp_path / "work",
        "--effort",
        0.0005,
        "--out",
        tmp_path / "model",
    ]
    windows = "--windows", 10, 20, 10, 12
    assert fptv(capsys, "train", "--recipe", "roadmap", *options, *windows)[0] == 0
    assert Pipeline(tmp_path / "model").windows.l2 == 20
    assert [
        len(r.ranking) for r in Pipeline(tmp_path / "model").replay(good.folder, good.junctions)
    ] == [7] * 4


@pytest.mark.parametrize("memory", [0, 20])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch, memory):
    from fptv_training import fitting

    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 4)
    monkeypatch.setattr(fitting, "AVERAGED_STEPS", 1)

    def train(name, stop_after=99):
        keras.utils.set_random_seed(0)
        layers = [keras.Input((3,)), keras.layers.Dropout(0.3), keras.layers.Dense(1)]
        model, drawn = keras.Sequential(layers), []
        model.compile(fitting.cosine_adamw(0.1, 10, 0.01), "mse")

        def batch(rng):
            drawn.append(rng.random((4, 3)))
            if len(drawn) > stop_after:
                raise KeyboardInterrupt
            return drawn[-1], drawn[-1].sum(1)

        fitting.fit_steps(model, batch, 10, tmp_path / name, memory=memory)
        return model.get_weights()[0], len(drawn)

    with pytest.raises(KeyboardInterrupt):
        train("resumed.npz", stop_after=6)
    (resumed, steps), (whole, _) = train("resumed.npz"), train("whole.npz")
    assert steps == 6
    assert np.allclose(resumed, whole)


def test_averaging_steadies_the_weights_and_the_statistics_that_noise_keeps_moving(tmp_path):
    from fptv_training import fitting

    def errors(memory):
        keras.utils.set_random_seed(0)
        layers = [keras.layers.BatchNormalization(momentum=0.0), keras.layers.Dense(16)]
        model = keras.Sequential([keras.Input((16,)), *layers])
        model.compile(fitting.adamw(0.1, 0.0), "mse")
        checkpoint = tmp_path / f"{memory}.npz"
        fitting.fit_steps(
            model, lambda r: r.normal(size=(2, 4, 16)), 400, checkpoint, memory=memory
        )
        return np.array([np.std(layers[0].moving_mean.numpy()), np.std(layers[1].bias.numpy())])

    assert (errors(100) < 0.6 * errors(0)).all()
