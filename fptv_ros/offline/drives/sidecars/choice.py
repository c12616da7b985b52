"""Which files a user gave beside a drive."""

from dataclasses import dataclass, replace
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.common.limits import MAX_FRAME_RATE

MIN_RATE = 0.5  # hertz
SUFFIXES = {  # of the file that is looked for in a folder
    "camera_info": (".yaml", ".yml"),
    "poses": (".tum", ".txt"),
    "gps": (".gpx", ".csv"),
    "stamps": (".txt",),
}


@dataclass(frozen=True)
class Sidecars:
    """An offset is the seconds from a file's first row to the drive's first frame."""

    camera_info: Path | None = None
    poses: Path | None = None
    gps: Path | None = None
    stamps: Path | None = None
    rate: float | None = None
    poses_offset: float | None = None
    gps_offset: float | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and not MIN_RATE <= self.rate <= MAX_FRAME_RATE:
            raise FptvError(f"--rate is {self.rate:g}: give {MIN_RATE} to {MAX_FRAME_RATE} Hz")
        if self.rate and self.stamps:
            raise FptvError("give --rate or --stamps, not both")
        for name in ("poses", "gps"):
            if getattr(self, f"{name}_offset") is not None and not getattr(self, name):
                raise FptvError(f"--{name}-offset needs --{name}")

    @property
    def motions(self) -> tuple[str, ...]:
        """The sources of motion that the files offer."""
        return ("odometry", "pose") * bool(self.poses) + ("gps",) * bool(self.gps)

    def of(self, drive: str) -> "Sidecars":
        """Replace each folder by its file that is named after a drive."""
        chosen = self
        for name, suffixes in SUFFIXES.items():
            if (folder := getattr(self, name)) and folder.is_dir():
                files = [folder / f"{drive}{suffix}" for suffix in suffixes]
                if not (found := [file for file in files if file.exists()]):
                    raise FptvError(f"{folder}: has no {' or '.join(f.name for f in files)}")
                chosen = replace(chosen, **{name: found[0]})
        return chosen
