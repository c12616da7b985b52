# Copy this file, edit it, and pass it as params_file:=. docs/interfaces.md lists every parameter.
/**:
  ros__parameters:
    model: roadmap
    runtime: auto
    camera:
      height: 1.65  # metres above the road: measure it
      x: 0.0  # metres ahead of the odometry's child frame
      y: 0.0  # metres to its left
      pitch: auto  # degrees, positive downwards
      yaw: auto  # degrees, positive to the left
      rectified: false
