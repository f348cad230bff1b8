"""The public ink that simulated clocks are made from: digits by writer, and Parkinsonian tremor."""

import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tenpast.training.simulation.curves import Curve, bounds
from tenpast_protocols.files.unipen import Segment, read_segments

TREMOR_HZ = 100
Digits = dict[str, list[list[Curve]]]


@dataclass(frozen=True)
class Corpus:
    """Empty by default: the simulator then uses its own letterforms and tremor."""

    writers: tuple[tuple[str, Digits], ...] = ()
    tremors: tuple[Curve, ...] = ()

    @cached_property
    def shares(self) -> list[float]:
        """How often to choose each writer: a compromise between equal writers and equal digits."""
        return [sum(map(len, digits.values())) ** 0.7 for _, digits in self.writers]

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        writers: dict[str, Digits] = defaultdict(lambda: defaultdict(list))
        for writer, segment in (
            *pendigits(folder / "digits/pendigits-orig.tra"),
            *_unipen_digits(folder / "digits/unipen_1a.tar.xz"),
        ):
            curves = [stroke.x + 1j * stroke.y for stroke in segment.strokes if len(stroke) > 1]
            if segment.label.isdigit() and 0 < len(curves) <= 4:
                middle, size = bounds(curves)
                if size.real < 2 * size.imag:
                    writers[writer][segment.label].append([(curve - middle) / size.imag for curve in curves])
        return cls(
            tuple((name, dict(digits)) for name, digits in sorted(writers.items())),
            tuple(read_tremors(folder)),
        )


def pendigits(path: Path) -> Iterator[tuple[str, Segment]]:
    """Each digit with its writer, whom the comment after it names."""
    for segment in read_segments(path.read_text("latin-1"), include=lambda _: ""):
        yield f"pendigits-{segment.comment.split()[1]}", segment


def _unipen_digits(path: Path) -> Iterator[tuple[str, Segment]]:
    texts = _texts(path)
    for name, text in texts.items():
        if name.startswith("data/"):
            site = name.split("/")[2]
            for segment in read_segments(text, include=lambda included: texts[f"include/{included}"]):
                yield f"{site}-{segment.writer or name}", segment


def read_tremors(folder: Path) -> Iterator[Curve]:
    """What is left of each patient's static spiral above 3 Hz, scaled to unit deviation."""
    from scipy.signal import butter, sosfiltfilt

    band = butter(3, (3, 12), "bandpass", fs=TREMOR_HZ, output="sos")
    for name, text in _texts(folder / "tremor/uci_parkinson_spiral.tar.xz").items():
        if "/parkinson/" in name:
            x, y, *_, milliseconds, test = np.loadtxt(text.splitlines(), delimiter=";", unpack=True)
            path_drawn, times = (x + 1j * y)[test == 0], milliseconds[test == 0]
            if len(times) > 5 * TREMOR_HZ:
                even = np.interp(np.arange(times[0], times[-1], 1000 / TREMOR_HZ), times, path_drawn)
                shake = sosfiltfilt(band, even)[TREMOR_HZ:-TREMOR_HZ]
                # A lifted pen leaves a jump, which is no tremor.
                shake /= np.maximum(1, np.abs(shake) / (3 * np.median(np.abs(shake))))
                yield shake / shake.std()


def _texts(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        return {
            member.name.partition("/")[2]: file.read().decode("latin-1")
            for member in tar
            if member.isfile() and (file := tar.extractfile(member))
        }
