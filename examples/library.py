"""Prints the junctions of a drive, with no ROS: python examples/library.py DRIVE."""

import sys

from fptv_ros import CameraSettings, Exits, Pipeline

pipeline = Pipeline(camera=CameraSettings(height=1.65))
for result in pipeline.replay(sys.argv[1]):
    if result.stage == "final" and result.exits:
        print(result.frame, result.label, "can turn left:", Exits.LEFT in result.exits)
