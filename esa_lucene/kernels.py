"""Inner loops as machine code, through numba.

A kernel has one signature, which its annotations give. So it can be compiled ahead, by the first
build, and no later argument makes it compile again. numba is imported when the first kernel runs.

The cache sees changes only in a kernel's own file, so its `inner` functions must stand there too.
"""

import functools
import hashlib
import importlib
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np

from esa_lucene.base.machine import cache_folder, thread_count
from esa_lucene.base.progress import log
from esa_lucene.base.writing import write_whole

Function = TypeVar("Function", bound=Callable[..., Any])

# Arrays that a kernel reads. Those of another type or layout are converted.
Float32s = Annotated[np.ndarray, np.float32, 1]
Float64s = Annotated[np.ndarray, np.float64, 1]
Int32s = Annotated[np.ndarray, np.int32, 1]
Int64s = Annotated[np.ndarray, np.int64, 1]
Float32Matrix = Annotated[np.ndarray, np.float32, 2]
Int8Matrix = Annotated[np.ndarray, np.int8, 2]
Int64Matrix = Annotated[np.ndarray, np.int64, 2]
Float64Matrix = Annotated[np.ndarray, np.float64, 2]
# Arrays that it writes, which must have the right type already.
OutFloat32s = Annotated[np.ndarray, np.float32, 1, "written"]
OutInt32s = Annotated[np.ndarray, np.int32, 1, "written"]
OutInt64s = Annotated[np.ndarray, np.int64, 1, "written"]

_KERNELS: list["_Kernel"] = []
_UNREGISTERED: list[tuple[Callable[..., Any], bool]] = []
_loading, _ahead = threading.RLock(), threading.Lock()


def kernel(function: Function, fastmath: bool = False) -> Function:
    """Compile a function of scalars, the arrays above and named tuples of those. It runs without
    the GIL, and cannot be called from another kernel."""
    _KERNELS.append(compiled := _Kernel(function, fastmath))
    return functools.update_wrapper(compiled, function)  # type: ignore[return-value]


def fastmath_kernel(function: Function) -> Function:
    """As `kernel`, where LLVM may reorder sums and assume that all numbers are finite."""
    return kernel(function, fastmath=True)


def inner(function: Function, allocates: bool = False) -> Function:
    """Let the kernels of the same file call a function. It is inlined, and makes no array: passing
    many arrays, and counting their references, would take longer than the work."""
    _UNREGISTERED.append((function, allocates))
    return function


def allocating_inner(function: Function) -> Function:
    """As `inner`, for one that makes or returns arrays."""
    return inner(function, allocates=True)


def compile_kernels(*modules: str) -> None:
    """Make sure that the cache has the kernels of these modules and of all imported so far."""
    for each in _kernels_of(modules):
        each.load()


@contextmanager
def compiling_kernels(*modules: str) -> Iterator[None]:
    """As `compile_kernels`, in another process while the block runs. Inside another such block, it
    leaves the work to that one."""
    if not _ahead.acquire(blocking=False):
        yield
        return
    with ExitStack() as stack:
        stack.callback(_ahead.release)
        missing = [each for each in _kernels_of(modules) if not each.load(compiling=False)]
        if missing and thread_count() > 1:
            _announce()
            code = f"from {__name__} import compile_kernels; compile_kernels(*{modules!r})"
            helper = subprocess.Popen([sys.executable, "-P", "-c", code], stderr=subprocess.DEVNULL)
            stack.enter_context(helper)
            stack.callback(helper.kill)
        yield
        for each in reversed(missing):  # The two processes meet in the middle.
            each.load()


def _kernels_of(modules: tuple[str, ...]) -> list["_Kernel"]:
    for module in modules:
        importlib.import_module(module)
    return list(_KERNELS)


@contextmanager
def importing_numba() -> Iterator[None]:
    """Import numba in another thread during a block that mostly waits, as for Java."""
    if "numba" in sys.modules:
        yield
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pool.submit(importlib.import_module, "numba")  # An error comes again at the first kernel.
        yield


class _Kernel:
    def __init__(self, function: Callable[..., Any], fastmath: bool) -> None:
        self._function, self._fastmath, self._code = function, fastmath, None
        self._hints = [hint for name, hint in function.__annotations__.items() if name != "return"]
        self._converters = list(map(_converter, self._hints))

    def __call__(self, *arguments: Any) -> Any:
        pairs = zip(self._converters, arguments, strict=True)
        return self.load()(*[convert(argument) for convert, argument in pairs])

    def load(self, compiling: bool = True) -> Any:
        """Its machine code. Without `compiling`, None if the cache lacks that."""
        if self._code is None:
            with _loading:
                self._code = self._code or _machine_code(
                    self._function, self._hints, self._fastmath, compiling
                )
        return self._code


def _machine_code(
    function: Callable[..., Any], hints: list[Any], fastmath: bool, compiling: bool
) -> Any:
    """numba's own cache checks nothing, needs a folder that it can write, and first imports the
    whole compiler, which takes longer than all else in a short command. So we keep the code."""
    numba: Any = importlib.import_module("numba")
    if numba.config.DISABLE_JIT:
        return function
    from numba.core import compiler, compiler_lock, runtime, serialize

    dispatcher = numba.njit(function, nogil=True, fastmath=fastmath, error_model="numpy")
    signature, context = tuple(map(_numba_type, hints)), dispatcher.targetctx
    source = Path(function.__code__.co_filename)
    machine = sys.version_info[:2], numba.__version__, context.codegen().magic_tuple()
    key = hashlib.sha256(source.read_bytes() + repr((signature, machine)).encode()).hexdigest()
    name = f"{function.__module__}.{function.__name__}-{key[:16]}.kernel"
    places = source.parent / "__pycache__" / name, cache_folder() / "kernels" / name
    with compiler_lock.global_compiler_lock:
        if stored := next(filter(None, map(_checked_content, places)), None):
            runtime.rtsys.initialize(context)
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored)).entry_point
        if not compiling:
            return None
        from numba.extending import register_jitable

        _announce()
        while _UNREGISTERED:
            helper, allocates = _UNREGISTERED.pop()
            register_jitable(error_model="numpy", _nrt=allocates, forceinline=True)(helper)
        code = dispatcher.compile(signature)
        _keep(serialize.dumps(dispatcher.overloads[signature]._reduce()), places)
    return code


def _checked_content(path: Path) -> bytes | None:
    """What follows a file's checksum, if the file is there and whole."""
    with suppress(OSError):
        checksum, content = (stored := path.read_bytes())[:32], stored[32:]
        return content if hashlib.sha256(content).digest() == checksum else None
    return None


def _keep(content: bytes, places: tuple[Path, ...]) -> None:
    """In the first place that can be written, if any."""
    for path in places:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, hashlib.sha256(content).digest() + content)
            return


@functools.cache
def _announce() -> None:
    log.info("Compiling the inner loops for this machine, which happens only once.")


def _numba_type(hint: Any) -> Any:
    from numba import from_dtype, types

    if get_origin(hint) is Annotated:
        _, dtype, dimensions, *written = get_args(hint)
        return types.Array(from_dtype(np.dtype(dtype)), dimensions, "C", readonly=not written)
    if issubclass(hint, tuple):
        return types.BaseTuple.from_types(
            list(map(_numba_type, hint.__annotations__.values())), hint
        )
    return {int: types.int64, float: types.float64, bool: types.boolean}[hint]


def _converter(hint: Any) -> Callable[[Any], Any]:
    """The machine code checks no type, so every argument is given exactly the declared one."""
    if get_origin(hint) is Annotated:
        _, dtype, dimensions, *written = get_args(hint)

        def convert(values: Any) -> np.ndarray:
            array = np.ascontiguousarray(values, dtype)
            array = array if array.flags.aligned else array.copy()
            if array.ndim != dimensions or (written and array is not values):
                raise TypeError(f"A kernel was given the wrong kind of array for {hint}.")
            return array

        return convert
    if issubclass(hint, tuple):
        fields = list(map(_converter, hint.__annotations__.values()))
        return lambda values: hint(*[to(value) for to, value in zip(fields, values, strict=True)])
    return hint
