import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fptv_ros import FptvError, Pipeline
from fptv_ros.inference.model import load_model
from support import LABELS, labels


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(load_model().folder, tmp_path / "model")


def test_the_shipped_model_is_small_and_classifies(good):
    assert sum(file.stat().st_size for file in load_model().folder.iterdir()) < 15e6
    assert labels(Pipeline("roadmap").replay(good.folder, good.junctions)) == LABELS


@pytest.mark.parametrize("name", ["reader.onnx", "manifest.json"])
@pytest.mark.parametrize("damage", ["missing", "altered"])
def test_a_missing_or_altered_file_is_named(folder, name, damage):
    if damage == "missing":
        (folder / name).unlink()
    else:
        (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(FptvError, match=name):
        Pipeline(folder)


def test_a_newer_format_is_refused(folder):
    (folder / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(FptvError, match=r"manifest\.json: format 99.*upgrade"):
        Pipeline(folder)


def test_any_value_in_any_field_loads_or_is_refused_clearly(folder):
    original = json.loads((folder / "manifest.json").read_text())
    leaves = st.none() | st.floats() | st.integers() | st.text(max_size=3)
    values = st.recursive(
        leaves,
        lambda x: (
            st.lists(x, max_size=2)
            | st.dictionaries(st.sampled_from(["l1", "temperature", "../x"]), x)
        ),
        max_leaves=4,
    )

    @given(
        st.sampled_from(sorted(set(original) - {"training", "licence", "windows", "format"})),
        values,
    )
    def check(field, value):
        (folder / "manifest.json").write_text(json.dumps({**original, field: value}))
        with pytest.raises(FptvError, match=str(folder)):
            Pipeline(folder)

    check()
