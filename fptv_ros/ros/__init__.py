"""The ROS 2 layer. Nothing outside it imports rclpy."""
