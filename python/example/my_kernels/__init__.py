"""The kernels of src/lib.rs."""

from ._native import *  # noqa: F403
