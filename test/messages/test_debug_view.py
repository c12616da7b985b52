"""What the debug view says, and where it draws."""

import cv2
import numpy as np

from fptv_ros import Frame
from fptv_ros.display.debug import FRAME, MAP, DebugView
from fptv_ros.display.drawing import DRIVEN, EXIT


def test_the_view_shows_the_present_and_nothing_older(good, monkeypatch):
    classifier, view, written = good.pipeline.classifier(), DebugView(), []
    classifier.on_horizon(view.look_ahead)
    monkeypatch.setattr(cv2, "putText", lambda _, text, *__: written.append(text))
    centre, blind = good.frames[0], good.frames[0] + 20
    pictures, texts = {}, {}
    for event in good.events:
        if isinstance(event, Frame) and event.number > blind:
            event = event._replace(load=lambda frame=event: frame.load() * 0)  # noqa: PLW2901
        for result in classifier.push(event):
            view.remember(result)
        if isinstance(event, Frame) and event.number in (centre - 12, blind + 25):
            written.clear()
            pictures[event.number], texts[event.number] = view.draw(classifier), "|".join(written)
    near, later = texts.values()
    for words in ("camera: trusted", "m ahead, early: left_straight", "10 m", "other ground"):
        assert words in near
    assert "the image is black" in later
    assert "ahead: not known" in later
    assert "detected-1" not in later

    ground = pictures[centre - 12][:MAP, FRAME[0] :]
    exits, driven = (np.argwhere((ground == colour).all(2)) for colour in (EXIT, DRIVEN))
    assert exits[:, 0].max() < driven[:, 0].min() + 4  # The lines may touch.
    assert abs(driven[:, 1].mean() - ground.shape[1] / 2) < 5
