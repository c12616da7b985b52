"""The library's entry point: the pipeline, with recorded drives added."""

from collections.abc import Iterator
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.display.emptiness import why_nothing
from fptv_ros.junctions.file import read_junctions
from fptv_ros.junctions.horizon import Horizon
from fptv_ros.junctions.result import Result
from fptv_ros.pipeline import Assembly, Classifier

from .drives import open_drive
from .drives.base import Drive
from .foresight import with_foresight
from .locating import check_on_drive
from .replay import play
from .survey import Survey


class Pipeline(Assembly):
    """A loaded model, which can classify any number of drives, one at a time."""

    def replay(
        self, drive: str | Path | Drive, junctions: str | Path | None = None
    ) -> Iterator[Result]:
        """Yield a drive's results. With no junction file, junctions are detected.

        If it has no result because no frame could be used, an `FptvError` says why.
        """
        return _played(*self._start(drive, junctions))

    def horizons(
        self, drive: str | Path | Drive, junctions: str | Path | None = None
    ) -> Iterator[Horizon]:
        """Yield the junctions ahead as a drive goes on, for up to ten frames a second."""
        classifier, opened = self._start(drive, junctions)
        made: list[Horizon] = []
        classifier.on_horizon(made.append)
        for event in with_foresight(opened.events(), classifier):
            classifier.push(event)
            yield from made
            made.clear()
        _check(classifier, opened)

    def _start(
        self, drive: str | Path | Drive, junctions: str | Path | None
    ) -> tuple[Classifier, Drive]:
        opened = self._open(drive) if isinstance(drive, str | Path) else drive
        file = read_junctions(junctions) if junctions else None
        if file:
            check_on_drive(Survey(opened, seen=()), file)
        return self.classifier(file), opened

    def _open(self, path: str | Path) -> Drive:
        drive = open_drive(path, fov=self.camera.fov, colour=self.model.needs_colour)
        if not drive.has_lens:
            raise FptvError(
                f"{path}: the camera's field of view is not known; give the Pipeline "
                "camera=CameraSettings(fov=DEG), or use open_drive(path, camera_info=YAML)"
            )
        return drive


def _played(classifier: Classifier, drive: Drive) -> Iterator[Result]:
    result = None
    for result in play(classifier, with_foresight(drive.events(), classifier)):
        yield result
    if result is None:
        _check(classifier, drive)


def _check(classifier: Classifier, drive: Drive) -> None:
    if fault := why_nothing(classifier):
        raise FptvError(f"{drive.name}: {fault}")
