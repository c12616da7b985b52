"""A model folder: ONNX files and the manifest that vouches for them."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import read_text
from fptv_ros.junctions.exits import BY_LABEL
from fptv_ros.junctions.windows import Windows

from .migrations import FORMAT, migrated

MANIFEST = "manifest.json"
DEFAULT_MODEL = "roadmap"
SHIPPED = Path(__file__).parent.parent / "models"


def sha256(path: Path) -> str:
    """Return a file's hash."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Model:
    """A checked model folder."""

    folder: Path
    recipe: str
    windows: Windows
    files: dict[str, str]  # name to SHA-256
    preprocessing: dict[str, Any]
    parameters: dict[str, Any]
    training: dict[str, Any]
    licence: str

    @property
    def needs_colour(self) -> bool:
        """Whether its networks see colour. The others' frames may be decoded in grey."""
        return self.recipe == "paper"

    def error(self, problem: str) -> FptvError:
        """Return an error that names the manifest."""
        return FptvError(f"{self.folder / MANIFEST}: {problem}")

    def file(self, name: str) -> Path:
        """Return the path of a file that the manifest lists."""
        if name not in self.files:
            raise self.error(f"does not list {name}")
        return self.folder / name

    def parameter(self, name: str, shape: tuple[int, ...] = ()) -> Array:
        """Return a parameter of positive, finite numbers."""
        try:
            value = np.array(self.parameters.get(name), float)
        except (TypeError, ValueError, OverflowError):
            value = np.array(math.nan)
        if value.shape != shape or not np.all((value > 0) & (value < 1e3)):
            raise self.error(f"parameter {name!r} must hold positive numbers of shape {shape}")
        return value


def load_model(name: str | Path = DEFAULT_MODEL) -> Model:
    """Open a model folder, or a shipped model by name, and check every file in it."""
    folder = _find(name)
    file = folder / MANIFEST
    try:
        manifest = json.loads(read_text(file))
        if manifest["format"] not in range(1, FORMAT + 1):
            raise FptvError(
                f"{file}: format {manifest['format']!r} is not one of those that this release "
                f"reads, 1 to {FORMAT}; upgrade fptv_ros"
            )
        manifest = migrated(manifest)
        if manifest["classes"] != list(BY_LABEL):
            raise FptvError(f"{file}: the classes must be {', '.join(BY_LABEL)}, in that order")
        tables = {
            key: dict(manifest[key]) for key in ("files", "preprocessing", "parameters", "training")
        }
        model = Model(
            folder,
            str(manifest["recipe"]),
            _windows(file, manifest),
            licence=str(manifest["licence"]),
            **tables,
        )
    except KeyError as error:
        raise FptvError(f"{file}: {error} is missing") from error
    except (TypeError, ValueError, RecursionError) as error:
        raise FptvError(f"{file}: not a valid manifest: {error}") from error
    present = {path.name for path in folder.iterdir() if path.is_file()}
    for entry, digest in model.files.items():
        if entry not in present:
            raise FptvError(f"{folder}: {entry!r} is in the manifest, but missing")
        if sha256(folder / entry) != digest:
            raise FptvError(f"{folder / entry}: altered; its hash is not the one in the manifest")
    return model


def write_manifest(folder: Path, recipe: str, windows: Windows, **sections: Any) -> None:
    """Describe the networks in a folder. `sections` are the remaining fields of `Model`."""
    files = {
        path.name: sha256(path)
        for path in sorted(folder.iterdir())
        if path.suffix in (".onnx", ".npz")
    }
    head = {
        "format": FORMAT,
        "recipe": recipe,
        "classes": list(BY_LABEL),
        "windows": asdict(windows),
    }
    (folder / MANIFEST).write_text(
        json.dumps({**head, "files": files, **sections}, indent=2) + "\n"
    )


def _windows(file: Path, manifest: dict[str, Any]) -> Windows:
    try:
        return Windows(**manifest["windows"])
    except FptvError as error:
        raise FptvError(f"{file}: {error}") from error


def _find(name: str | Path) -> Path:
    shipped = SHIPPED / name
    if isinstance(name, str) and name.isidentifier() and shipped.is_dir():
        return shipped
    if not Path(name).is_dir():
        raise FptvError(
            f"{name}: no such model; give a folder from `fptv train`, or {DEFAULT_MODEL!r}"
        )
    return Path(name)
