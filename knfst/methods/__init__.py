"""Kernels, null-space algebra and detectors, on numpy, scipy and scikit-learn alone."""

import sys

from knfst.methods.old_names import OldNames

sys.meta_path.append(OldNames())
