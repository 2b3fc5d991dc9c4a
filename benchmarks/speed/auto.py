"""The default method: calibration, the class map, and the time and memory of ``detect``."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import beepy
from beepy.cube.labelled import LabelledCube, labelled_spectra
from benchmarks.speed import baselines, tuned
from benchmarks.speed.captures import capture, reflectance_file
from benchmarks.timing import Row, best_time, side_by_side

_MEMORY_LIMIT_MB = 150
_PEAK = """
import sys, beepy
beepy.load_model(sys.argv[1]).detect(sys.argv[2]).mask()
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""


def rows() -> Iterator[Row]:
    calibration, test = reflectance_file("calibration"), reflectance_file("test")
    labels = capture("calibration").labels
    yield Row(
        "auto: calibration",
        best_time(lambda: beepy.varroa.calibrate(calibration, labels)),
        "usual k-means",
        best_time(lambda: baselines.usual_calibration(calibration, labels)),
        1 / 3,
    )

    model = beepy.varroa.calibrate(calibration, labels)
    kfpls = beepy.varroa.calibrate(calibration, labels, "kfpls")
    cube, array = beepy.read_cube(test), tuned.mapped(test)
    weights, centroids = _lda(LabelledCube(beepy.read_cube(calibration), labels))
    ours = best_time(lambda: model.predict(cube))
    # The method is not linear, so KF-PLS sets its target.
    yield Row("auto: class map", ours, "our KF-PLS", best_time(lambda: kfpls.predict(cube)), 1)
    lda = best_time(lambda: tuned.class_map(array, weights, centroids))
    yield Row("auto: class map", ours, "tuned LDA", lda)
    ours, read = side_by_side(lambda: model.detect(cube), lambda: tuned.read_once(array))
    yield Row("auto: detect", ours, "a bare read", read, 1 / 5)

    if sys.platform == "linux":
        model.save(saved := test.with_name("auto.beepy"))
        for times in (1, 10):
            megabytes = _memory_beyond_file(saved, _repeated(test, times))
            job = f"auto: detect's process beyond the mapped file, {times}x cube (MB, not ms)"
            yield Row(job, megabytes / 1000, "limit", _MEMORY_LIMIT_MB / 1000, 1)


def _lda(example: LabelledCube) -> tuple[np.ndarray, np.ndarray]:
    """Return LDA in its cheapest form: the nearest class mean on its discriminant axes."""
    fitted = LinearDiscriminantAnalysis().fit(*labelled_spectra([example], per_class=1000))
    weights = fitted.scalings_.T
    return weights.astype("f4", order="C"), (fitted.means_ @ weights.T).astype("f4")


def _repeated(header: Path, times: int) -> Path:
    """Write a BIL cube so many times as long."""
    longer = header.with_name(f"{header.stem}-{times}x.hdr")
    text = header.read_text(encoding="utf-8")
    longer.write_text(text.replace("lines = 512", f"lines = {512 * times}"), encoding="utf-8")
    content = header.with_suffix(".dat").read_bytes()
    with longer.with_suffix(".dat").open("wb") as file:
        file.writelines([content] * times)
    return longer


def _memory_beyond_file(model: Path, header: Path) -> float:
    """Return a whole process's peak in MB, Python and its libraries included, less the file."""
    peak = subprocess.check_output([sys.executable, "-c", _PEAK, model, header])
    return (1024 * int(peak) - header.with_suffix(".dat").stat().st_size) / 1e6
