"""Train a model, and write its folder. An interrupted run resumes from --work.

Examples:
  fptv train --recipe roadmap --data data --out my_roadmap
  fptv train --recipe paper --data data --out my_paper
  fptv train --fine-tune bag1 bag2 --junctions labels --camera-height 1.4 --out my_town

"""

import argparse
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import new_output
from fptv_ros.junctions.windows import Windows

from .options import add_dataset_options, add_pipeline_options, load_dataset, load_pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--recipe", choices=("roadmap", "paper"), help="train from published weights")
    what.add_argument(
        "--fine-tune", action="store_true", help="adapt --model's reader to labelled drives"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the new model folder"
    )
    add_dataset_options(parser)
    add_pipeline_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    windows = Windows(*options.windows or ())
    with new_output(options.out) as folder:
        folder.mkdir()
        if options.recipe == "roadmap":
            if not options.data or not options.data.is_dir():
                raise FptvError(
                    f"--recipe roadmap needs --data, a folder with road masks; got {options.data}"
                )
            from fptv_training.roadmap.train import train_roadmap

            train_roadmap(options.data, windows, folder, options.work, options.effort)
            return
        drives = load_dataset(options, trains_paper=not options.fine_tune)
        if options.fine_tune:
            from fptv_training.roadmap.fine_tune import fine_tune

            fine_tune(load_pipeline(options), drives, folder, options.work, options.effort)
        else:
            from fptv_training.paper.train import train_paper

            train_paper(drives, windows, folder, options.work, options.effort)
