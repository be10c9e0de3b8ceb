"""The earlier name of `pixels`."""

from knfst.data.pixels import grey_levels

__all__ = ["grey_levels"]
