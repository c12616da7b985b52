"""Trains the `paper` recipe by the published protocol, on a simulated data set of its size."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.windows import Windows
from fptv_ros.offline.evaluation import replica
from fptv_ros.offline.evaluation.cases import Case
from fptv_ros.offline.evaluation.protocol import Split, fold_tables, run_folds
from fptv_ros.offline.table import Table

from .features import FrozenLayers, View, passages
from .heads import train_fnet, train_tnet


def score_at_published_scale(
    windows: Windows, work: Path, effort: float
) -> tuple[list[Table], list[Case]]:
    """Return the tables and the test cases of five folds."""
    frozen, views, cases, motions = FrozenLayers(work), {}, {}, {}
    for approach in tqdm(replica.approaches(windows), "images", sum(replica.IMAGES)):
        features = frozen.image(approach.pixels)
        views[approach.place] = View(approach.truth, [features], features)
    for case, _, inside in passages(replica.passages(), windows):
        cases[case.place], motions[case.place] = case, frozen.motion(case, inside)

    def tnet(split: Split) -> Array:
        training, validation, test = ([views[place] for place in part] for part in split)
        model = train_tnet(training, validation, work, effort)
        return np.asarray(model.predict(np.stack([view.middle for view in test]), verbose=0))

    def fnet(split: Split) -> Array:
        training, validation, test = ([motions[place] for place in part] for part in split)
        model = train_fnet(training, validation, work, effort)
        return np.asarray(model.predict(np.stack([motion.steps for motion in test]), verbose=0))

    folds = list(run_folds({place: view.truth for place, view in views.items()}, cases, tnet, fnet))
    return fold_tables(folds), [case for fold in folds for case in fold.cases]
