"""The sources of motion by name, best first. The command line imports this before NumPy."""

SOURCE_NAMES = ("odometry", "tf", "pose", "twist", "gps")
CAMERA = "camera"  # It reads no input of its own, and the node never takes it unasked.
MOTION_CHOICES = ("auto", *SOURCE_NAMES, CAMERA)
