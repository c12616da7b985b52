"""The `roadmap` recipe: its T-Net, F-Net and I-Net, as one model's manifest describes them."""

from dataclasses import replace

import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.inference.model import Model, load_model
from fptv_ros.inference.runtimes.base import Runtime
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES
from fptv_ros.motion.route import Picture

from .flow import FlowFeatures
from .fnet import StreamingFNet
from .ground_map import Mapper
from .lookout import MapLookout
from .reader import MapReader
from .scheme import REFERENCE_HEIGHT, HorizonScheme, Scheme
from .second_opinion import SecondOpinion
from .segmenter import Segmenter
from .view import standard_view
from .visibility import width_ahead

HORIZON_FILE = "horizon.onnx"
HORIZON_SAY = "horizon_say"  # the parameter without which the reader decides alone


def posterior(layout: Array, manoeuvre: Array, likelihood: Array) -> Array:
    """I-Net: Bayes' rule, with the (3, 7) likelihood of each manoeuvre under each class."""
    joint = layout * (manoeuvre @ likelihood)
    return np.asarray(joint / joint.sum(-1, keepdims=True))


class RoadmapRecipe:
    """A segmenter, a ground map and its reader; a streaming LSTM on flow; and a Bayesian prior."""

    needs_geometry = True

    def __init__(self, model: Model, runtime: Runtime) -> None:
        self.scheme = Scheme.of(model)
        self.spacing, self.detail = self.scheme.spacing, (self.scheme.view_fx, self.scheme.view_fy)
        segmenter, reader, self._lstm = (
            runtime.load(model.file(f"{name}.onnx")) for name in ("segmenter", "reader", "fnet")
        )
        mapper = Mapper(self.scheme, self.scheme.grid)
        segment = Segmenter(segmenter, mapper)
        owner = model if HORIZON_FILE in model.files else load_model()  # Release 0.1.0 had none.
        horizon = runtime.load(owner.file(HORIZON_FILE))
        self.lookout = MapLookout(self.scheme, HorizonScheme.of(owner), segment, horizon)
        second = None
        if HORIZON_SAY in model.parameters:
            second = SecondOpinion(self.lookout, float(model.parameter(HORIZON_SAY)))
        temperature = float(model.parameter("temperature"))
        self.tnet = MapReader(mapper, segment, reader, temperature, second)
        self._likelihood = model.parameter("likelihood", (len(MANOEUVRES), len(CLASSES)))
        self._flow = FlowFeatures(self.scheme.view)

    def prepare(self, image: Array, camera: Camera, mount: Mount) -> Picture:
        """Warp a frame to the standard view."""
        return standard_view(image, camera, mount, self.scheme)

    def anticipate(self, picture: Picture) -> Picture:
        """Segment a view ahead of time."""
        return picture._replace(mask=self.tnet.segment.mask(picture))

    def road_width(self, image: Array, camera: Camera, mount: Mount) -> float | None:
        """Return the width of the road ahead in camera heights, if there is a road."""
        picture = self.prepare(image, camera, replace(mount, height=REFERENCE_HEIGHT))
        return width_ahead(self.tnet.segment.of(picture).road * picture.coverage, self.scheme.mask)

    def start_fnet(self) -> StreamingFNet:
        """Begin a passage."""
        return StreamingFNet(self._flow, self._lstm)

    def fuse(self, layout: Array, manoeuvre: Array) -> Array:
        """Weigh each class by how well it explains the manoeuvre."""
        return posterior(layout, manoeuvre, self._likelihood)
