import ast
import re
import runpy
import subprocess
import sys

import pytest

import fptv_ros
from support import LABELS, ROOT

SOURCES = sorted([*ROOT.glob("fptv_ros/**/*.py"), *ROOT.glob("training/**/*.py")])
ALLOWED = {  # what may be imported, and from where
    r"rclpy|\w+_msgs|rcl_interfaces": r"fptv_ros/ros/",
    r"keras|tensorflow": r"training/",
    r"fptv_training": r"fptv_ros/cli/",
    r"fptv_ros\.ros": r"fptv_ros/(ros|cli|bench)/",
    r"fptv_ros\.cli": r"fptv_ros/(cli/|__main__)",
}


def imports(file):
    package = file.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield ".".join([*base, *filter(None, [node.module])])


@pytest.mark.parametrize("module", ALLOWED)
def test_imports_point_one_way(module):
    users = {
        str(f.relative_to(ROOT))
        for f in SOURCES
        for name in imports(f)
        if re.match(rf"({module})(\.|$)", name)
    }
    assert users
    assert not [user for user in users if not re.match(ALLOWED[module], user)]


def test_the_core_stands_alone():
    used = {name for file in ROOT.glob("fptv_ros/core/*.py") for name in imports(file)}
    assert {name.split(".")[1] for name in used if name.startswith("fptv_ros.")} == {
        "arrays",
        "core",
        "errors",
        "limits",
    }


def test_every_public_name_loads():
    assert [getattr(fptv_ros, name).__name__ for name in fptv_ros.__all__] == fptv_ros.__all__


def test_the_two_versions_agree():
    assert f"<version>{fptv_ros.__version__}</version>" in (ROOT / "package.xml").read_text()


def test_the_interface_tables_are_current():
    page = (ROOT / "docs/interfaces.md").read_text()
    assert runpy.run_path(str(ROOT / "tools/write_interfaces.py"))["updated"](page) == page


def test_the_library_example_runs(good):
    command = [sys.executable, ROOT / "examples/library.py", good.folder]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert [line.split()[1] for line in output.splitlines()] == LABELS
