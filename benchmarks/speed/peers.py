"""The peers' class maps and ``beepy varroa compare``, beside the release."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import beepy
from benchmarks.release import beside_release, checkout
from benchmarks.speed.captures import capture, envi_file, reflectance_file, scratch_file
from benchmarks.timing import Row

_MAP = """
import beepy
model = beepy.varroa.calibrate({!r}, {!r}, {!r})
cube = beepy.read_cube({!r})
"""
_PEAK = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
runpy.run_module("beepy", run_name="__main__")
"""


def rows() -> Iterator[Row]:
    calibration, test = reflectance_file("calibration"), reflectance_file("test")
    labels = capture("calibration").labels
    beepy.write_labels(picture := scratch_file("labels.png"), labels)
    for method, name in ("ace", "ACE"), ("sam", "spectral angle"):
        setup = _MAP.format(str(calibration), str(picture), method, str(test))
        yield beside_release(
            f"{name} class map",
            lambda install, setup=setup: install.statement_time(setup, "model.predict(cube)"),
            4,
            rounds=2,
        )
    job = "`beepy varroa compare`, all methods, one cube"
    command = ["-m", "beepy", *_compare(calibration, picture)]
    yield beside_release(job, lambda install: install.process_time(*command), 3, rounds=2)
    if sys.platform == "linux":
        cube = beepy.read_cube(calibration)
        large = envi_file("large", np.tile(cube[:], (5, 2, 1)), wavelengths=cube.wavelengths)
        beepy.write_labels(picture := scratch_file("large.png"), np.tile(labels, (5, 2)))
        peak = 1024 * int(checkout().run("-c", _PEAK, *_compare(large, picture)).split()[-1])
        beyond = (peak - large.with_suffix(".dat").stat().st_size) / 1e6
        job = "the same at ten times the pixels, beyond the mapped file"
        yield Row(job, beyond, "limit", 1500, 1, unit="MB")


def _compare(cube: Path, labels: Path) -> list[object]:
    return ["varroa", "compare", cube, "--labels", labels]
