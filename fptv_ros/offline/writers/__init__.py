"""Writes drives: as bags, as videos, and in KITTI's layout."""
