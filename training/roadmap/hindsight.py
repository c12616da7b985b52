"""Labels what a drive's camera saw from far with what it saw from near, by odometry."""

from collections.abc import Sequence

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose, path_lengths, points_along
from fptv_ros.offline.drives.kitti import KITTI_HEIGHT

from .photos import GROUND, ROAD, Photo, projection

LEADS = (3.0, 6.0, 9.0, 12.0, 16.0, 20.0, 25.0)  # metres from a frame to the later ones it asks
GROUND_SPAN = (4.0, 18.0)  # metres ahead of a later frame, over which the ground is one plane
SHARP_RANGE, MAX_RANGE = 9.0, 40.0  # metres; nearer views than the first are no better
MAX_SHIFT = 4.0  # pixels by which a later view may miss before it is doubted


def hindsight(photos: Sequence[Photo], labels: Sequence[Array]) -> list[Array]:
    """Return one drive's labels, with road told from other ground by the nearest views of it.

    What is ground at all stays as each frame saw it, since what hides it changes on the way.
    """
    poses = [photo.pose for photo in photos if photo.pose]
    path = np.array([(pose.x, pose.y, pose.z) for pose in poses])
    metres, size = path_lengths(path), labels[0].shape[1::-1]
    camera = photos[0].camera.resized(*size)
    greys = [cv2.resize(cv2.cvtColor(photo.image, cv2.COLOR_RGB2GRAY), size) for photo in photos]
    nearness = _nearness(camera)
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    pixels = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))

    def later_votes(far: int, near: int) -> Array:
        """Warp by the ground plane, then by the flow that is left where the ground is not flat."""
        ends = points_along(path, metres, metres[near] + np.array(GROUND_SPAN))
        warp = _homography(camera, poses[far], poses[near], ends)
        grey, votes, inside = (
            cv2.warpPerspective(image, warp, size)
            for image in (greys[near], labels[near][..., :2] * nearness, nearness + 0 * pixels)
        )
        grey = np.where(inside[..., 0] > 0, grey, greys[far])
        shift = flow.calc(greys[far], grey, None)  # type: ignore[call-overload]
        trust = np.exp(-np.square(shift / MAX_SHIFT).sum(-1, keepdims=True))
        return np.asarray(trust * cv2.remap(votes, pixels + shift, None, cv2.INTER_LINEAR))  # type: ignore[call-overload]

    mended = []
    for far, own in enumerate(labels):
        votes = own[..., :2] * (nearness + 1e-4) + 1e-9
        for near in set(np.searchsorted(metres, metres[far] + np.array(LEADS))) - {len(photos)}:
            votes += later_votes(far, near) * (_rows(camera) > 0)
        ground = own[..., ROAD] + own[..., GROUND]
        shares = votes * (ground / votes.sum(-1))[..., None]
        mended.append(np.dstack([shares, own[..., 2:]]))
    return mended


def _rows(camera: Camera) -> Array:
    return (np.arange(camera.height) - camera.cy)[:, None, None]


def _nearness(camera: Camera) -> Array:
    """Weigh each row as the inverse cube of its range, which is how a patch of ground shrinks."""
    ranges = camera.row_ranges(KITTI_HEIGHT)[:, None, None]
    return np.asarray(np.minimum(SHARP_RANGE / ranges, 1) ** 3 * (ranges < MAX_RANGE), np.float32)


def _homography(camera: Camera, far: Pose, near: Pose, ends: Array) -> Array:
    """Map the near view's pixels to the far one's, for ground that slopes as the path does."""
    along = ends[1] - ends[0]
    if np.linalg.norm(along) < 1:  # The drive ends here.
        along = np.array([np.cos(near.yaw), np.sin(near.yaw), -near.pitch])
    plane = np.column_stack(
        [(*along, 0), (-along[1], along[0], 0, 0), (*(ends[0] - (0, 0, KITTI_HEIGHT)), 1)]
    )
    return np.asarray(
        projection(camera, far) @ plane @ np.linalg.inv(projection(camera, near) @ plane)
    )
