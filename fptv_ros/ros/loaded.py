"""What the node holds once it is configured: the model, the junctions and the settings."""

from fptv_ros.junctions.file import read_junctions
from fptv_ros.junctions.sources.base import SourceKind
from fptv_ros.motion.names import CAMERA
from fptv_ros.pipeline import Assembly

from .parameters import Configuration


class Loaded:
    """`facts` are for diagnostics, and `classifier` is the run so far."""

    def __init__(self, settings: Configuration) -> None:
        self._assembly = assembly = Assembly(
            settings["model"],
            runtime=settings["runtime"],
            threads=settings["threads"],
            precision=settings["precision"],
        )
        self.change(settings)
        junctions = read_junctions(settings["junctions"]) if settings["junctions"] else None
        self.classifier = assembly.varied(settings.camera, self.windows).classifier(
            junctions, settings["junction_source"], live=True
        )
        self._needed = {
            "fix": junctions and junctions.kind == "lat,lon",
            "junction": self.classifier.source.kind is SourceKind.TOPIC,
        }
        self.needs_colour = assembly.model.needs_colour
        model = f"{assembly.model.recipe} in {assembly.model.folder}"
        self.facts = {"model": model, "runtime": assembly.runtime}

    @property
    def needs(self) -> list[str]:
        """The optional inputs that must be heard."""
        is_metric = self._assembly.recipe.needs_geometry or self.settings["motion_source"] == CAMERA
        lens = is_metric and self.settings.camera.fov is None
        return [name for name, need in {"camera_info": lens, **self._needed}.items() if need]

    def change(self, settings: Configuration) -> None:
        """Take other camera and window parameters, or raise if they do not fit together."""
        self.windows = settings.windows(self._assembly.windows)
        self.settings = settings
