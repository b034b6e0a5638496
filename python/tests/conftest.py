"""The tests use the installed packages. A library or GPU that is missing skips its tests, unless cuda was asked for."""

import importlib
import os

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def lacking(what):
    if os.environ.get("ISOKERN_BACKEND", "").startswith("cuda"):
        pytest.fail(f"cuda was asked for, but there is no {what}")
    pytest.skip(f"needs {what}")


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        lacking(name)


@pytest.fixture
def torch():
    return library("torch")


@pytest.fixture
def gpu(torch):
    if not torch.cuda.is_available():
        lacking("GPU")
    return torch


@pytest.fixture
def cupy(gpu):
    return library("cupy")


@pytest.fixture
def jax():
    return library("jax")


@pytest.fixture(params=["numpy", "torch", "jax", "torch on cuda", "cupy on cuda", "jax on cuda"])
def there_and_back(request):
    """Functions that take a NumPy array to a library and device, and back."""
    name, _, device = request.param.partition(" on ")
    if device:
        request.getfixturevalue("gpu")
    module = library(name)
    if name == "jax":
        module.config.update("jax_enable_x64", True)
    return {
        "numpy": (np.array, np.asarray),
        "torch": (lambda x: module.tensor(x, device=device or "cpu"), lambda x: x.cpu().numpy()),
        "cupy": (lambda x: module.array(x), lambda x: x.get()),
        "jax": (lambda x: module.device_put(x, module.devices(device or "cpu")[0]), np.asarray),
    }[name]
