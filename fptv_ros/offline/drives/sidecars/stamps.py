"""A file of the times at which a folder's images were taken."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from fptv_ros.common.errors import FptvError
from fptv_ros.offline.drives.lines import read_records

from .times import parse_stamp

_IMAGE = re.compile(r"[^\s,;]+\.(?:png|jpe?g)\b", re.IGNORECASE)


def read_stamps(path: Path, images: Sequence[Path]) -> list[int | None]:
    """Return each line's time or, where lines name their images, each image's. None is a gap."""
    named, stamps = {}, list[int | None]()
    for line, where in read_records(path)[1]:
        text = _IMAGE.sub("", line).strip(' \t,;"')
        stamps.append(parse_stamp(text, where) if text else None)
        if name := _IMAGE.search(line):
            named[PureWindowsPath(name[0].lstrip('"')).name] = stamps[-1]
    if not named:
        return stamps
    if not any(image.name in named for image in images):
        raise FptvError(f"{path}: names none of the images in {images[0].parent}")
    return [named.get(image.name) for image in images]
