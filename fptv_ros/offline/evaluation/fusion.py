"""Puts the `paper` recipe's scores through its mask, and shows what the mask gains."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits
from fptv_ros.junctions.result import as_scores
from fptv_ros.offline.table import Table
from fptv_ros.paper.recipe import SURE, masked

from .cases import Case
from .metrics import accuracy, final_answer, fnet_answer, odometry_answer, tnet_answer


def fused(case: Case, layout: Array, motion: Array) -> Case:
    """Return a finished passage with the results that T-Net's and F-Net's scores give."""
    assert case.final
    scores = as_scores(layout)
    early = replace(case.final, stage="early", scores=scores, tnet=scores, fnet=None)
    final = replace(
        early, stage="final", scores=as_scores(masked(layout, motion)), fnet=as_scores(motion)
    )
    return replace(case, early=early, final=final)


def mask_effect(cases: Sequence[Case]) -> Table:
    """Compare the mask with what it would do for an F-Net that is always sure, or always right."""
    masks = {
        "as published": final_answer,
        "sure of F-Net's best manoeuvre": _sure_of(fnet_answer),
        "sure of odometry's manoeuvre": _sure_of(odometry_answer),
    }
    right = [case for case in cases if tnet_answer(case) == case.truth]
    wrong = [case for case in cases if tnet_answer(case) != case.truth]
    rows = [
        (
            name,
            accuracy(cases, answer),
            sum(answer(case) == case.truth for case in wrong),
            sum(answer(case) != case.truth for case in right),
        )
        for name, answer in masks.items()
    ]
    sure = sum(max(case.final.fnet) > SURE for case in cases if case.final and case.final.fnet)
    title = f"The mask, with F-Net above {SURE} in {sure} of {len(cases)} cases"
    return Table(title, ("mask", "fused", "answers mended", "answers spoilt"), rows)


def _sure_of(manoeuvre: Callable[[Case], Exits | None]) -> Callable[[Case], Exits]:
    def answer(case: Case) -> Exits:
        assert case.final
        certain = np.array([way == manoeuvre(case) for way in MANOEUVRES], float)
        return CLASSES[int(masked(np.array(case.final.tnet), certain).argmax())]

    return answer
