import math

import pytest

from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import Pose
from fptv_ros.common.rigid import Rigid
from fptv_ros.motion.axes import Axes, Convention


@pytest.mark.parametrize("lever", [0.0, 1.5, 2.5])
def test_reversing_out_of_a_bay_keeps_the_axes_of_a_sensor_ahead_of_the_axle(lever):
    axes, axle, seen = Axes(), Pose(0, 0, 0), set()
    moves = [(-0.1, math.radians(90) / 78)] * 78 + [(0.1, 0.0)] * 300
    for number, (step, turn) in enumerate(moves):
        axle = axle.moved(step)._replace(yaw=axle.yaw + turn)
        sensor = Rigid.from_angles((*axle.moved(lever)[:2], 0.0), axle.yaw)
        axes.watch(number * SECOND // 10, sensor, is_early=not axes.is_known)
        seen.add(axes.convention)
    assert seen == {Convention.BODY}
