import pytest


@pytest.fixture
def observer():
    from fptv_ros.offline.playback.processes import isolate
    from fptv_ros.offline.playback.tool_node import ros_node

    isolate()
    with ros_node("test") as node:
        yield node
