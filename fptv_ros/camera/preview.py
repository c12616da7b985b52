"""Work on a frame that another thread did before the frame's turn came."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import NamedTuple

from fptv_ros.common.arrays import Array
from fptv_ros.motion.route import Picture

from .lens import Camera
from .mount import MaskedMount


class Preview(NamedTuple):
    """Each part serves only if what it was made for still holds, so no result depends on it."""

    image: Array
    lens: Camera | None = None
    reduced: tuple[Array, Camera] | None = None  # for that lens
    mount: MaskedMount | None = None
    picture: Picture | None = None  # for that mount


class Foreseen:
    """Stands in for a frame's `load`."""

    def __init__(self, load: Callable[[], Array]) -> None:
        self._load = load
        self._future: Future[Preview] | None = None

    def start(self, pool: Executor, work: Callable[[Array], Preview]) -> None:
        """Decode the frame, and work on it, in the background."""
        self._future = pool.submit(lambda: work(self._load()))

    @property
    def is_started(self) -> bool:
        """Whether `start` was called."""
        return self._future is not None

    def preview(self) -> Preview:
        """Wait for the work, or decode the frame if there was none."""
        return self._future.result() if self._future else Preview(self._load())

    def __call__(self) -> Array:
        """Return the pixels."""
        return self.preview().image
