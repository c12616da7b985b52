"""How near the road comes into view, over whatever bonnet or dashboard there is."""

from fptv_ros.camera.bonnet import MEMORY, Bonnet
from fptv_ros.camera.estimator import MAX_NEAREST, nearest_ground
from fptv_ros.camera.ground import NEAREST
from fptv_ros.camera.mount import Mount
from fptv_ros.camera.shot import Shot

from .view import View

# Moves between looks at the bonnet, and between tracings: at first, and once it is known.
EARLY, LATER = (1, 5), (5, 50)
# For its first moves the road is taken to start no nearer than this, as a bonnet may yet be found.
WARY_MOVES, WARY_NEAREST = 10, 6.5


class Clearance:
    """`nearest` is the range from which the lane ahead is seen."""

    def __init__(self) -> None:
        self.nearest = WARY_NEAREST
        self._bonnet, self._moves = Bonnet(), 0

    def add(self, view: View, level: Mount) -> None:
        """Take the view at the end of a move."""
        self._moves += 1
        looks, tracings = EARLY if self._moves <= MEMORY else LATER
        if self._moves % looks == 0:
            self._bonnet.add(Shot(view.grey, view.camera, view.fine.point), level)
        if self._moves % tracings == 0 or self._moves == 1:
            self._bonnet.locate()
            mount = level.masked(tuple(self._bonnet.edge.tolist()))
            least = WARY_NEAREST if self._moves < WARY_MOVES else NEAREST
            self.nearest = min(max(nearest_ground(view.camera, mount), least), MAX_NEAREST)
