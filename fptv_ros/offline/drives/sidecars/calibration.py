"""The YAML that ROS's camera calibrator writes."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fptv_ros.camera.intrinsics import CameraInfo, Pinhole, choose_lens
from fptv_ros.camera.lens import COEFFICIENT_COUNTS, Camera
from fptv_ros.common.errors import BadMessageError, FptvError
from fptv_ros.common.files import read_text
from fptv_ros.common.rigid import is_sane

MODELS = (*COEFFICIENT_COUNTS, "fisheye")
NEEDED = ("image_width", "image_height", "camera_matrix", "distortion_coefficients")


def read_calibration(path: Path, *, rectified: bool | None) -> Camera:
    """Return the lens of the raw images, or of the rectified ones."""
    try:
        content = YAML(typ="safe").load(read_text(path))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        why = getattr(error, "problem", "it is not text")
        raise FptvError(f"{where}: not the YAML that ROS's calibrator writes: {why}") from error
    if absent := [key for key in NEEDED if not isinstance(content, dict) or key not in content]:
        raise FptvError(f"{path}: has no {absent[0]}; give the YAML that ROS's calibrator writes")
    (width,), (height,) = (_numbers(path, content, key, 1) for key in NEEDED[:2])
    k = _pinhole(_numbers(path, content, "camera_matrix", 9))
    if (model := str(content.get("distortion_model") or "plumb_bob").strip().lower()) not in MODELS:
        raise FptvError(f"{path}: the model {model!r} is not supported; use {', '.join(MODELS)}")
    has_p = "projection_matrix" in content
    info = CameraInfo(
        (int(width), int(height)),
        k,
        _pinhole(_numbers(path, content, "projection_matrix", 12)) if has_p else k,
        model,
        _numbers(path, content, "distortion_coefficients"),
    )
    try:
        return choose_lens(info, None, setting=bool(rectified), named=None)[0]
    except BadMessageError as error:
        raise FptvError(f"{path}: {error}") from error


def _numbers(path: Path, content: Any, key: str, count: int | None = None) -> tuple[float, ...]:
    value = content[key].get("data") if isinstance(content[key], dict) else content[key]
    problem = FptvError(f"{path}: {key} must hold {count or 'only'} number{'s' * (count != 1)}")
    try:
        numbers = tuple(map(float, value if isinstance(value, list) else [value]))
    except (TypeError, ValueError) as error:
        raise problem from error
    if count not in (None, len(numbers)) or not is_sane(numbers):
        raise problem
    return numbers


def _pinhole(matrix: tuple[float, ...]) -> Pinhole:
    columns = len(matrix) // 3
    return matrix[0], matrix[columns + 1], matrix[2], matrix[columns + 2]
