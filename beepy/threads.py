"""The one place that sets how many threads the Rust core, OpenCV and onnxruntime use."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from beepy.errors import InputError


def thread_count() -> int:
    """Return ``BEEPY_THREADS``, or else the number of cores that this process may use."""
    setting = os.environ.get("BEEPY_THREADS")
    if not setting:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not (setting.isdecimal() and 1 <= int(setting) <= 1024):
        raise InputError(f"BEEPY_THREADS is {setting!r}: set it to a whole number from 1 to 1024.")
    return int(setting)


def govern_opencv() -> None:
    """Pass ``BEEPY_THREADS`` on to OpenCV, and stop its threads for every fork; without loading it.

    A child inherits the locks of OpenCV's workers but not the workers, and can wait for ever.
    """
    if os.environ.get("BEEPY_THREADS"):
        with suppress(InputError):  # The first job reports a bad setting.
            os.environ["OPENCV_FOR_THREADS_NUM"] = str(thread_count())
            if "cv2" in sys.modules:
                sys.modules["cv2"].setNumThreads(thread_count())
    stopped: list[tuple[Any, int]] = []

    def stop() -> None:
        if hasattr(cv2 := sys.modules.get("cv2"), "setNumThreads") and cv2:
            stopped.append((cv2, cv2.getNumThreads()))
            cv2.setNumThreads(1)

    def resume() -> None:
        if stopped:
            cv2, threads = stopped.pop()
            cv2.setNumThreads(threads)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=stop, after_in_parent=resume, after_in_child=resume)


@contextmanager
def quiet_blas() -> Iterator[None]:
    """Keep NumPy's linear algebra on the calling thread.

    After each call OpenBLAS's own threads spin for about 0.1 s, which halves the speed of the
    pass of the Rust core or the slide that follows. Small matrices gain nothing from them.
    """
    # Only what this call lowers is restored, so calls that overlap cannot leave it at one.
    lowered = {each: count for each in _blas() if (count := each.get_num_threads()) > 1}
    for library in lowered:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in lowered.items():
            library.set_num_threads(count)


@cache
def _blas() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
