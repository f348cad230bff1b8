"""The fitted weights, and their file."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from tenpast.clock import glyphs, kinds, layers, links, merit
from tenpast.clock.context import EDGE_TYPES, OFFSETS, REGIMES, Context
from tenpast.clock.pose import TILTS
from tenpast.clock.records import KIND_COUNT, RELATIONS, VALUES
from tenpast.geometry import appearance
from tenpast.geometry.jit import Array
from tenpast.geometry.network import Network
from tenpast_protocols.errors import ModelError

FORMAT = 1
SHIPPED = Path(__file__).with_name("model.npz")
MAX_BYTES = 64 * 2**20
KIND_ROUNDS = 3

# Each network's inputs and outputs.
NETWORKS = {
    "tilts": (appearance.FEATURES, TILTS + 1),
    "glyphs": (appearance.FEATURES, glyphs.CLASSES),
    "relations": (links.FEATURES, RELATIONS),
    **{f"kinds{round_}": (kinds.FEATURES, KIND_COUNT) for round_ in range(KIND_ROUNDS)},
    "merit": (merit.FEATURES, 2),
    "overwriting": (layers.FEATURES, 2),
}
_CONTEXT_SHAPES = ((REGIMES,), (REGIMES, VALUES, OFFSETS), (REGIMES, EDGE_TYPES, VALUES, VALUES))


@dataclass(frozen=True, eq=False)
class ClockModel:
    networks: dict[str, Network]
    context: Context

    @staticmethod
    def load(path: Path | str | None = None) -> "ClockModel":
        """A model made by `tenpast train`, or the shipped one."""
        return _shipped() if path is None else _read(Path(path))

    @cached_property
    def id(self) -> str:
        digest = hashlib.sha256(b"".join(array.tobytes() for _, array in sorted(self._arrays().items())))
        return f"clock-{digest.hexdigest()[:12]}"

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, mode="clock", format=FORMAT, **self._arrays())

    def _arrays(self) -> dict[str, Array]:
        arrays = {
            f"context.{name}": factors.astype(np.float32) for name, factors in self.context._asdict().items()
        }
        for name, network in self.networks.items():
            arrays |= {f"{name}.widths": network.widths, f"{name}.weights": network.weights}
        return arrays


@cache
def _shipped() -> ClockModel:
    return _read(SHIPPED)


def _read(path: Path) -> ClockModel:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"{path} unpacks to more than {MAX_BYTES >> 20} MiB")
        with np.load(path, allow_pickle=False) as arrays:
            if (mode := str(arrays["mode"])) != "clock":
                raise ModelError(f"{path} is a model for {mode!r}, not for clocks")
            if (version := int(arrays["format"])) != FORMAT:
                raise ModelError(f"{path} has model format {version}; this Tenpast reads format {FORMAT}")
            networks = {
                name: Network(
                    arrays[f"{name}.widths"].astype(np.int64), arrays[f"{name}.weights"].astype(np.float32)
                )
                for name in NETWORKS
            }
            context = Context(
                *(arrays[f"context.{name}"].astype(float, order="C") for name in Context._fields)
            )
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, MemoryError):
        raise ModelError(f"{path} is not a Tenpast model, or is damaged") from None
    # Kernels don't check bounds, so nothing reaches them unless every shape is right.
    fits = all(_is_whole(networks[name], *ends) for name, ends in NETWORKS.items())
    if not fits or any(
        factors.shape != shape or not (np.isfinite(factors) & (factors > 0)).all()
        for factors, shape in zip(context, _CONTEXT_SHAPES, strict=True)
    ):
        raise ModelError(f"{path} is damaged: its weights don't fit the engine")
    return ClockModel(networks, context)


def _is_whole(network: Network, inputs: int, outputs: int) -> bool:
    widths = network.widths.tolist() if network.widths.ndim == 1 else []
    return (
        len(widths) > 1
        and (widths[0], widths[-1]) == (inputs, outputs)
        and min(widths) > 0
        and network.weights.shape == (sum((a + 1) * b for a, b in pairwise(widths)),)
        and bool((np.abs(network.weights) < 1e4).all())
    )
