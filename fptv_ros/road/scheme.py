"""The sampling, the view and the map that one model's networks were trained on."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from fptv_ros.camera.lens import Camera
from fptv_ros.inference.model import Model

if TYPE_CHECKING:
    from typing_extensions import Self

REFERENCE_HEIGHT = 1.65  # metres; every camera's view is scaled as if it were this high
LARGEST = 4096


class Grid(NamedTuple):
    """The cells of a map around some place. Ahead is up."""

    rows: int
    columns: int
    cell: float  # metres
    row: float  # of the place

    @property
    def centre(self) -> tuple[float, float]:
        """The place's column and row."""
        return (self.columns - 1) / 2, self.row


@dataclass(frozen=True)
class _Section:
    @classmethod
    def of(cls, model: Model) -> "Self":
        """Read and check these values of a manifest's `preprocessing`."""
        given: dict[str, Any] = {
            entry.name: model.preprocessing.get(entry.name) for entry in fields(cls)
        }
        for entry in fields(cls):
            value, whole = given[entry.name], entry.type is int
            kinds = (int,) if whole else (int, float)
            if type(value) not in kinds or not 0 < value <= LARGEST:
                wanted = f"a {'whole ' * whole}number above 0, up to {LARGEST}"
                raise model.error(f"preprocessing {entry.name!r} must be {wanted}")
        return cls(**given)


@dataclass(frozen=True)
class Scheme(_Section):
    """What the segmenter, the reader and F-Net were trained on."""

    spacing: float  # metres between sampled frames
    view_width: int
    view_height: int
    view_fx: float
    view_fy: float
    view_horizon: float  # its row
    mask_width: int
    mask_height: int
    map_size: int  # cells each way
    map_cell: float  # metres
    map_row: float  # of the place that the map is around; ahead is up
    map_range: float  # metres from the camera, past which a mask is not believed

    @cached_property
    def view(self) -> Camera:
        """The segmenter's input, as a level pinhole at `REFERENCE_HEIGHT`."""
        size, middle = (self.view_width, self.view_height), (self.view_width - 1) / 2
        return Camera(*size, self.view_fx, self.view_fy, middle, self.view_horizon)

    @cached_property
    def mask(self) -> Camera:
        """The segmenter's output."""
        return self.view.resized(self.mask_width, self.mask_height)

    @property
    def grid(self) -> Grid:
        """The reader's map."""
        return Grid(self.map_size, self.map_size, self.map_cell, self.map_row)


@dataclass(frozen=True)
class HorizonScheme(_Section):
    """What the horizon's network was trained on."""

    horizon_rows: int
    horizon_columns: int
    horizon_cell: float  # metres
    horizon_row: float  # of the camera
    horizon_memory: float  # metres of frames that are fused

    @property
    def grid(self) -> Grid:
        """The map around the vehicle."""
        return Grid(self.horizon_rows, self.horizon_columns, self.horizon_cell, self.horizon_row)
