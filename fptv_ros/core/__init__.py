"""Frames and poses in, results out. No ROS, no files, and no clock but the stamps."""
