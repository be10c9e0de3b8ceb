"""Kernels, the distances behind them, and training rows bound to a kernel."""

from knfst.methods.kernels.named import KERNELS, Kernel, median_distance, resolve_kernel

__all__ = ["KERNELS", "Kernel", "median_distance", "resolve_kernel"]
