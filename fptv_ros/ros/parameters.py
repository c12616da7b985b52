"""The node's parameters: their one definition, and their checking."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.errors import FptvError
from fptv_ros.common.limits import MAX_WINDOW
from fptv_ros.inference.model import DEFAULT_MODEL
from fptv_ros.inference.runtimes import PRECISIONS, RUNTIMES
from fptv_ros.junctions.windows import Windows
from fptv_ros.messages.inputs import RECTIFIED
from fptv_ros.motion.names import MOTION_CHOICES

AUTO = "auto"
BUILT_IN = ("use_sim_time", "start_type_description_service")
LIVE = ("camera.", "windows.")  # These can change while the node is configured.
_QOS_CHOICES = {
    "history": ("keep_last", "keep_all", "system_default"),
    "reliability": ("reliable", "best_effort", "system_default", "best_available"),
    "durability": ("volatile", "transient_local", "system_default", "best_available"),
}
_WINDOW_TEXTS = {
    "l1": "T-Net's window ends this far before the centre, and the early result is given.",
    "l2": "T-Net's window starts this far before the centre.",
    "l3": "F-Net's window starts this far before the centre.",
    "l4": "F-Net's window ends this far past the centre, and the final result is given.",
}


class Parameter(NamedTuple):
    """A parameter with `limits` takes a number, or `auto` if that is its default."""

    default: str | bool | float
    text: str
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    unit: str = ""

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.limits:
            span = f"{self.limits[0]:g} to {self.limits[1]:g} {self.unit}".strip()
            return f"{span}, or {AUTO}" if self.default == AUTO else span
        return ", ".join(self.choices) or (
            "true, false" if isinstance(self.default, bool) else "text"
        )

    def accepts(self, value: Any) -> bool:
        """Whether a value is allowed. A whole number serves where a real one is wanted."""
        if self.limits and not value == self.default == AUTO:
            kinds = (int,) if type(self.default) is int else (int, float)
            return type(value) in kinds and self.limits[0] <= value <= self.limits[1]
        if type(value) is bool and str(value).lower() in self.choices:
            return True
        return type(value) is type(self.default) and (not self.choices or value in self.choices)


PARAMETERS = {
    "model": Parameter(DEFAULT_MODEL, "A model folder, or the shipped `roadmap`."),
    "junctions": Parameter("", "A junction file or an OpenStreetMap extract. Empty for none."),
    "junction_source": Parameter(
        AUTO,
        "With no file, auto detects junctions until one is announced.",
        (AUTO, "topic", "detector"),
    ),
    "motion_source": Parameter(
        AUTO, "With auto, the first of these that is present, but never camera.", MOTION_CHOICES
    ),
    "runtime": Parameter(
        AUTO, "With auto, TensorRT where it works, and else ONNX Runtime.", RUNTIMES
    ),
    "precision": Parameter(PRECISIONS[0], "The precision of TensorRT engines.", PRECISIONS),
    "threads": Parameter(1, "Threads for ONNX Runtime and OpenCV.", limits=(1, 64)),
    "queue_size": Parameter(
        30, "Frames that may wait for inference before any is shed.", limits=(1, 1000)
    ),
    "input_timeout": Parameter(
        2.0,
        "Open windows close as partial when odometry is silent for this long.",
        limits=(0.5, 3600),
        unit="s",
    ),
    "autostart": Parameter(
        default=True, text="Configure and activate at start, with no lifecycle manager."
    ),
    "camera.rectified": Parameter(
        AUTO,
        "Whether the images are rectified, so that P of camera_info describes them, not K and D.",
        tuple(RECTIFIED),
    ),
    **{
        f"camera.{entry.name}": Parameter(
            AUTO,
            entry.metadata["text"],
            limits=entry.metadata["range"],
            unit=entry.metadata["unit"],
        )
        for entry in fields(CameraSettings)
    },
    **{
        f"windows.{name}": Parameter(
            AUTO, f"{text} With auto, the model's.", limits=(0, MAX_WINDOW), unit="m"
        )
        for name, text in _WINDOW_TEXTS.items()
    },
}


def _qos_override(name: str) -> Parameter | None:
    """Describe one of the QoS policies that the node's topics take from `qos_overrides`."""
    if not name.startswith("qos_overrides."):
        return None
    if (policy := name.rpartition(".")[2]) == "depth":
        return Parameter(1, "", limits=(0, 1_000_000))
    return Parameter("", "", _QOS_CHOICES[policy]) if policy in _QOS_CHOICES else None


@dataclass(frozen=True)
class Configuration:
    """Checked values for every parameter."""

    values: Mapping[str, Any]

    def __post_init__(self) -> None:
        for name, value in self.values.items():
            parameter = PARAMETERS.get(name) or _qos_override(name)
            if parameter and not parameter.accepts(value):
                given = f"the text {value!r}" if isinstance(value, str) else value
                raise FptvError(f"parameter {name} is {given}: give {parameter.allowed}")
            if name not in (*PARAMETERS, *BUILT_IN) and not name.startswith("qos_overrides."):
                close = difflib.get_close_matches(name, [*PARAMETERS, *BUILT_IN], 1)
                raise FptvError(
                    f"unknown parameter {name}" + (f"; did you mean {close[0]}?" if close else "")
                )

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name, PARAMETERS[name].default)

    def refuse_change_from(self, old: "Configuration") -> None:
        """Raise if a parameter differs that is read only once."""
        for name in PARAMETERS:
            if self[name] != old[name] and not name.startswith(LIVE):
                raise FptvError(f"{name} is read on configure: clean the node up first")

    @property
    def camera(self) -> CameraSettings:
        """Where the camera sits."""
        return CameraSettings(**self._numbers("camera", CameraSettings))

    @property
    def rectified(self) -> bool | None:
        """Whether the images are rectified, or None to go by the evidence."""
        return RECTIFIED[str(self["camera.rectified"]).lower()]

    def windows(self, defaults: Windows) -> Windows:
        """Return a model's windows with the lengths that were set."""
        return replace(defaults, **self._numbers("windows", Windows))

    def _numbers(self, group: str, kind: Any) -> dict[str, float]:
        values = {entry.name: self[f"{group}.{entry.name}"] for entry in fields(kind)}
        return {name: float(value) for name, value in values.items() if value != AUTO}
