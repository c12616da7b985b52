"""One self-contained HTML page: routes, a card for each junction, and figures."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import jinja2

from fptv_ros.camera.blindness import Stretch
from fptv_ros.common.arrays import Array
from fptv_ros.display.maps import LEGEND, draw_map
from fptv_ros.junctions.exits import Exits
from fptv_ros.junctions.result import Result
from fptv_ros.offline.evaluation.metrics import reliability
from fptv_ros.offline.survey import Survey
from fptv_ros.offline.table import Table

from .route import RouteDrawing

MAX_CARDS = 300


class Card(NamedTuple):
    """A junction's results, with its true class if that is known."""

    drive: str
    truth: Exits | None
    early: Result | None
    final: Result | None

    @property
    def wrong(self) -> bool:
        """Whether the final result is not what a label says, or else what a map says."""
        if self.truth is None:
            return self.final is not None and self.final.disagrees
        return self.final is None or self.final.exits != self.truth


def write_report(
    path: Path,
    title: str,
    surveys: Sequence[Survey],
    cards: Sequence[Card],
    tables: Sequence[Table],
    blind: Mapping[str, Sequence[Stretch]] | None = None,
    warnings: Sequence[str] = (),
) -> None:
    """Write the page, with mistakes and disagreements with a map first. `blind` is by drive."""
    cards = sorted(cards, key=lambda card: not card.wrong)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    page = environment.get_template("report.html").render(
        title=title,
        routes=[_route(survey, cards, (blind or {}).get(survey.name, ())) for survey in surveys],
        warnings=warnings,
        tables=tables,
        bins=reliability([(card.truth, card.final) for card in cards if card.truth]).tolist(),
        cards=cards[:MAX_CARDS],
        legend=LEGEND,
        total=len(cards),
        mapped=[card.final for card in cards if card.final and card.final.mapped is not None],
        frame=lambda result: _jpeg(cv2.resize(result.view, (420, 160))),
        ground=lambda result: _jpeg(draw_map(result.ground_map, result.exits, 160)),
    )
    path.write_text(page, encoding="utf-8", errors="surrogateescape")


def _route(
    survey: Survey, cards: Sequence[Card], blind: Sequence[Stretch]
) -> tuple[RouteDrawing, list[tuple[int, Card]]]:
    """Return a drive's drawing, and the number and card of each of its marks."""
    own = [(n, c) for n, c in enumerate(cards) if c.final and c.drive == survey.name]
    return RouteDrawing(survey, [card.final for _, card in own if card.final], blind), own


def _jpeg(image: Array) -> str:
    return (
        "data:image/jpeg;base64,"
        + base64.b64encode(cv2.imencode(".jpg", image)[1].tobytes()).decode()
    )
