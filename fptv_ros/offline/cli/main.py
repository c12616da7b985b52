"""Parses the command line, and turns failures into one line and a non-zero exit."""

import argparse
import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from fptv_ros import __version__
from fptv_ros.common.errors import FptvError

from . import bag, bench, calibrate, engine, evaluate, label, play, replay, simulate, train
from .options import discard_printing

COMMANDS = (replay, calibrate, bag, play, label, simulate, train, evaluate, bench, engine)
EXTRAS = {
    "rclpy": "source your ROS 2 installation",
    "vision_msgs": "install your distribution's vision-msgs package",
    **dict.fromkeys(
        (
            "av",
            "gpxpy",
            "jinja2",
            "mcap",
            "osmium",
            "psutil",
            "ruamel",
            "tabulate",
            "tqdm",
            "zstandard",
        ),
        "install tools/command-requirements.txt, as docs/vehicle.md says",
    ),
    **dict.fromkeys(
        ("joblib", "keras", "tensorflow", "huggingface_hub", "onnx", "onnxslim", "safetensors"),
        "install the `train` extra",
    ),
}


def build_parser() -> argparse.ArgumentParser:
    """Return the parser. A command's docstring is its summary, then its examples."""
    parser = argparse.ArgumentParser("fptv", description="Tell which exits the junction ahead has.")
    parser.add_argument("--version", action="version", version=f"fptv {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        summary, _, examples = (command.__doc__ or "").partition("\n\n")
        subparser = commands.add_parser(
            command.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # Its threads spin, and our matrices are tiny.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    atexit.register(gc.freeze)  # The last collections would take a tenth of a second.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Ids and paths can be in any script.
        encoding = "utf-8" if sys.stdout.encoding == "ascii" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    logging.basicConfig(format="fptv: %(message)s")
    for number in (signal.SIGINT, signal.SIGTERM):  # A background job starts with SIGINT ignored.
        signal.signal(number, signal.default_int_handler)
    options = build_parser().parse_args(arguments)
    try:
        options.run(options)
    except BrokenPipeError:
        discard_printing()
        return 1
    except (FptvError, OSError) as error:
        return _fail(str(error), 1)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        return _fail(f"this needs {error.name}: {EXTRAS[error.name]}", 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"fptv: error: {' '.join(message.splitlines())}", file=sys.stderr)
    return status
