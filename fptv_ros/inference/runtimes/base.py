"""What a runtime is: it runs one ONNX file, and knows nothing of roads."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeAlias

from fptv_ros.common.arrays import Array

# From float32 inputs to outputs, in the file's order. Threads may share one.
Network: TypeAlias = Callable[..., list[Array]]


class Runtime(Protocol):
    """Loads networks whose shapes are all fixed."""

    @property
    def description(self) -> str:
        """The back end, and the precision that it obtained."""

    def load(self, path: Path) -> Network:
        """Make an ONNX file ready to run."""
