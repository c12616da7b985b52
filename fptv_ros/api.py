"""The library's entry point, for use without ROS."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .assembly import SourceChoice, build_classifier
from .core.classifier import Classifier
from .core.result import Result
from .core.settings import CameraSettings
from .core.windows import Windows
from .drives import Drive, open_drive
from .drives.survey import Survey
from .junctions.file import read_junctions
from .model import DEFAULT_MODEL, load_model
from .recipes import load_recipe
from .replay import play
from .runtimes import load_on_runtime


class Pipeline:
    """A loaded model, which can classify any number of drives, one at a time."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        camera: CameraSettings | None = None,
        windows: Windows | None = None,
        runtime: str = "auto",
        threads: int = 1,
    ) -> None:
        self.model = load_model(model)
        self.camera, self.windows = camera or CameraSettings(), windows or self.model.windows
        self.recipe, self.runtime = load_on_runtime(
            partial(load_recipe, self.model), runtime, threads
        )

    def classifier(
        self, junctions: str | Path | None = None, source: SourceChoice = "auto"
    ) -> Classifier:
        """Return a classifier to `push` your own events into."""
        file = read_junctions(junctions) if junctions else None
        return build_classifier(self.recipe, self.windows, self.camera, file, source)

    def replay(
        self, drive: str | Path | Drive, junctions: str | Path | None = None
    ) -> Iterator[Result]:
        """Yield a drive's results. With no junction file, junctions are detected."""
        opened = open_drive(drive) if isinstance(drive, str | Path) else drive
        if junctions:
            Survey(opened).locate(read_junctions(junctions))
        return play(self.classifier(junctions), opened.events())
