"""Makes the ROS wheels in this environment usable: writes `ros.sh`, and builds what they lack."""

import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

from fptv_ros.messages.from_results import VISION_MSGS
from fptv_ros.messages.inputs import VIDEO_MSGS

PREFIX = Path(sys.prefix)
DEPENDENCIES = ("builtin_interfaces", "std_msgs", "geometry_msgs")
STAND_INS = {
    "vision_msgs": VISION_MSGS,
    "tf2_msgs": {"TFMessage": "geometry_msgs/TransformStamped[] transforms"},
    **{name.split("/")[0]: {name.split("/")[2]: fields} for name, fields in VIDEO_MSGS.items()},
}
PACKAGE = f"""<package format="3">
<name>@NAME@</name><version>0.0.0</version><description>A stand-in for tests.</description>
<maintainer email="maintainers@fptv-ros.example">fptv_ros</maintainer><license>Apache-2.0</license>
<buildtool_depend>ament_cmake</buildtool_depend>
{"".join(f"<depend>{name}</depend>" for name in DEPENDENCIES)}
<member_of_group>rosidl_interface_packages</member_of_group>
<export><build_type>ament_cmake</build_type></export>
</package>
"""
CMAKE = f"""cmake_minimum_required(VERSION 3.12)
project(@NAME@)
foreach(name ament_cmake rosidl_default_generators {" ".join(DEPENDENCIES)})
  find_package(${{name}} REQUIRED)
endforeach()
rosidl_generate_interfaces(@NAME@ @FILES@
  DEPENDENCIES {" ".join(DEPENDENCIES)})
ament_package()
"""


def point_cmake_at_this_python() -> None:
    """Replace the include folders of the machine that built the wheels."""
    includes = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for file in PREFIX.glob("share/*/cmake/*.cmake"):
        file.write_text(re.sub(r'"/opt/python/[^"]*include"', includes, file.read_text()))


def write_environment() -> Path:
    """Write the script that stands in for a ROS installation's `setup.sh`."""
    for name in ("COLCON_IGNORE", "local_setup.sh", "local_setup.bash"):
        (PREFIX / name).touch()
    libraries = [PREFIX / "lib", *Path(sysconfig.get_path("purelib")).glob("ros_*.libs")]
    variables = {
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
        "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1",  # or each Python process starts twice
    }
    script = PREFIX / "ros.sh"
    script.write_text(
        "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    )
    return script


def build_messages(package: str, messages: dict[str, str], environment: Path) -> None:
    """Declare the messages that the node uses, and install them beside the wheels."""
    source = PREFIX / "src" / package
    (source / "msg").mkdir(parents=True, exist_ok=True)
    (source / "package.xml").write_text(PACKAGE.replace("@NAME@", package))
    files = " ".join(f"msg/{name}.msg" for name in messages)
    (source / "CMakeLists.txt").write_text(
        CMAKE.replace("@NAME@", package).replace("@FILES@", files)
    )
    for name, fields in messages.items():
        (source / "msg" / f"{name}.msg").write_text(fields)
    commands = (
        '. "$1" && cmake -S . -B build -DCMAKE_INSTALL_PREFIX="$2" -DPython3_EXECUTABLE="$3" '
        "-DBUILD_TESTING=OFF -Wno-dev && cmake --build build --parallel 2 --target install"
    )
    arguments = ["sh", "-c", commands, "sh", environment, PREFIX, sys.executable]
    subprocess.run(list(map(str, arguments)), cwd=source, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    point_cmake_at_this_python()
    script = write_environment()
    for stand_in in STAND_INS.items():
        build_messages(*stand_in, script)
