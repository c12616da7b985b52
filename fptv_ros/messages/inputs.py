"""The inputs, by the names that the node, its launch files and the command line share."""

IMAGES = ("image", "image/compressed")
VIDEO_MSGS = {  # for bags, which need not hold them
    "foxglove_msgs/msg/CompressedVideo": (
        "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
    ),
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data"
    ),
}
TYPES = {  # The usual type comes first.
    "image": ("sensor_msgs/msg/Image",),
    "image/compressed": ("sensor_msgs/msg/CompressedImage", *VIDEO_MSGS),
    "camera_info": ("sensor_msgs/msg/CameraInfo",),
    "odometry": ("nav_msgs/msg/Odometry",),
    "pose": ("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"),
    "twist": ("geometry_msgs/msg/TwistStamped", "geometry_msgs/msg/TwistWithCovarianceStamped"),
    "imu": ("sensor_msgs/msg/Imu",),
    "fix": ("sensor_msgs/msg/NavSatFix",),
    "junction": ("geometry_msgs/msg/PointStamped",),
    "tf": ("tf2_msgs/msg/TFMessage",),
    "tf_static": ("tf2_msgs/msg/TFMessage",),
}
# The inputs for which a user chooses among a bag's topics, with what they are called in words.
CHOOSABLE = {"odometry": "odometry", "pose": "pose", "twist": "twist", "imu": "IMU", "fix": "GPS"}
RECTIFIED = {"auto": None, "true": True, "false": False}
