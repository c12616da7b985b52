"""TensorRT through pycuda."""

import functools
import logging
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError

from .base import Network
from .engine_cache import EngineCache, cache_folder, compare_with_reference
from .tensorrt_builder import build_engine, logger, require

OLDEST_VERSION = (10, 3)

log = logging.getLogger(__name__)


class _Gpu:
    """The primary context and one stream. The context is never left pushed."""

    def __init__(self) -> None:
        self.cuda, self.trt = require("pycuda.driver"), require("tensorrt")
        version = self.trt.__version__
        if tuple(map(int, version.split(".")[:2])) < OLDEST_VERSION:
            raise FptvError(f"TensorRT {version} is too old; 10.3 is the oldest supported")
        try:
            self.cuda.init()
            device = self.cuda.Device(0)
            self._context = device.retain_primary_context()
        except self.cuda.Error as error:
            raise FptvError(f"no usable GPU: {error}") from error
        self.machine = f"TensorRT {version}, {device.name()}, compute {device.compute_capability()}"
        self.owned: list[Any] = []  # whatever must be freed with the context pushed, oldest first
        weakref.finalize(self, _release, self._context, self.owned)
        with self.current():
            self.owned += [self.cuda.Stream(), self.trt.Runtime(logger(self.trt))]

    @contextmanager
    def current(self) -> Iterator[None]:
        """Push the context on whichever thread is calling."""
        self._context.push()
        try:
            yield
        except (self.cuda.Error, TypeError, RuntimeError) as error:  # pybind11 raises the last two
            raise FptvError(f"CUDA or TensorRT failed: {error}") from error
        finally:
            self._context.pop()


def _release(context: Any, owned: list[Any]) -> None:
    context.push()
    try:
        while owned:
            owned.pop()
    finally:
        context.pop()


class _Engine:
    """An engine with pinned and device buffers that are allocated once."""

    def __init__(self, gpu: _Gpu, serialised: bytes) -> None:
        self._gpu, self._lock, cuda = gpu, threading.Lock(), gpu.cuda
        # The place of a host buffer in `gpu.owned`, which alone may hold it, and a device address:
        self._inputs: list[tuple[int, int]] = []
        self._outputs: list[tuple[int, int]] = []
        with gpu.current():
            engine = gpu.owned[1].deserialize_cuda_engine(serialised)
            context = engine.create_execution_context() if engine is not None else None
            if context is None:
                raise FptvError("TensorRT cannot load the engine")
            gpu.owned += [engine, context]
            self._index = len(gpu.owned) - 1
            for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
                host = cuda.pagelocked_empty(tuple(engine.get_tensor_shape(name)), np.float32)
                device = cuda.mem_alloc(host.nbytes)
                context.set_tensor_address(name, int(device))
                is_input = engine.get_tensor_mode(name) == gpu.trt.TensorIOMode.INPUT
                (self._inputs if is_input else self._outputs).append((len(gpu.owned), int(device)))
                gpu.owned += [host, device]
        self.shapes = [gpu.owned[host].shape for host, _ in self._inputs]

    def __call__(self, *inputs: Array) -> list[Array]:
        gpu, cuda = self._gpu, self._gpu.cuda
        stream, context = gpu.owned[0], gpu.owned[self._index]
        with self._lock, gpu.current():
            for (host, device), values in zip(self._inputs, inputs, strict=True):
                gpu.owned[host][...] = values
                cuda.memcpy_htod_async(device, gpu.owned[host], stream)
            if not context.execute_async_v3(stream.handle):
                raise FptvError("TensorRT could not run the engine")
            for host, device in self._outputs:
                cuda.memcpy_dtoh_async(gpu.owned[host], device, stream)
            stream.synchronize()
            return [np.array(gpu.owned[host]) for host, _ in self._outputs]


class TensorRtRuntime:
    """Builds or loads an engine for each file. One that is wrong in fp16 is built in fp32."""

    def __init__(self, precision: str) -> None:
        self._gpu, self._precision = _Gpu(), precision
        self._cache = EngineCache(cache_folder(), self._gpu.machine)
        self._obtained: dict[str, str] = {}

    @property
    def description(self) -> str:
        """The version, the GPU, and each network's precision."""
        return f"{self._gpu.machine}: " + ", ".join(
            f"{name} {kind}" for name, kind in self._obtained.items()
        )

    def load(self, path: Path) -> Network:
        """Make an ONNX file ready to run."""
        try:
            return self._load(path, self._precision)
        except FptvError as error:
            if self._precision == "fp32":
                raise
            log.warning("%s; trying fp32", error)
            return self._load(path, "fp32")

    def _load(self, path: Path, precision: str) -> Network:
        def build() -> bytes:
            with self._gpu.current():
                return build_engine(self._gpu.trt, path, precision)

        def check(engine: _Engine) -> None:
            compare_with_reference(engine, path, engine.shapes, precision)

        engine = self._cache.load(
            path, precision, build, functools.partial(_Engine, self._gpu), check
        )
        self._obtained[path.stem] = precision
        return engine
