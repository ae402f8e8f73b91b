"""One module for each format. Each gives a `Grid`, and nothing touches the disk."""

from svmea_core.data.read.formats.detection import grid_of, read_grid

__all__ = ["grid_of", "read_grid"]
