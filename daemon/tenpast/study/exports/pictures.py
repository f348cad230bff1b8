"""SVG and PNG: the ink upright, coloured by kind, with each symbol's name beside it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tenpast.study.case import Case
from tenpast.study.exports.export import Export, file_each
from tenpast_protocols.files.inkml_writer import xml_safe
from tenpast_protocols.symbols import Symbol

_SIDE, _MARGIN, _LINE, _TEXT = 800, 48, 3, 15
_OVERSAMPLING = 2
_PLAIN, _FADED = "#4a5560", "#a9b1b9"
_PALETTE = {
    "numeral": "#0072b2",
    "hand": "#d55e00",
    "centre": "#cc79a7",
    "tick": "#009e73",
    "other": "#56b4e9",
}
"""Okabe and Ito's, as in the viewer."""
_COLOURS = _PALETTE | {"face": _PLAIN, "crossout": "#000000", "noise": _FADED}

Points = NDArray[np.complex128]


@dataclass(frozen=True)
class _Figure:
    colour: str
    curves: list[Points]
    caption: str = ""
    at: complex = 0j


def _lay_out(case: Case) -> tuple[int, int, list[_Figure]]:
    turns = 0 if case.drawing.symbols else case.result.reading.quarter_turns
    curves = [(stroke.x + 1j * stroke.y) * (-1j) ** turns for stroke in case.drawing.strokes]
    points = np.concatenate([np.empty(0, complex), *curves])
    if not len(points):
        return _SIDE, _SIDE, []
    corner = complex(points.real.min(), points.imag.min())
    size = complex(np.ptp(points.real), np.ptp(points.imag))
    zoom = (_SIDE - 2 * _MARGIN) / max(size.real, size.imag, 1e-12)
    curves = [(curve - corner) * zoom + complex(_MARGIN, _MARGIN) for curve in curves]
    whole = {index for symbol in case.symbols if not symbol.parts for index in symbol.strokes}
    unlabelled = _Figure(
        _PLAIN, [curve for index, curve in enumerate(curves) if index not in whole and len(curve)]
    )
    width, height = (round(extent * zoom) + 2 * _MARGIN for extent in (size.real, size.imag))
    return width, height, [unlabelled, *_figures(case.symbols, curves, complex(width, height) / 2)]


def _figures(symbols: tuple[Symbol, ...], curves: list[Points], middle: complex) -> Iterator[_Figure]:
    for symbol in symbols:
        parts = symbol.parts or [(index, 0, len(curves[index])) for index in symbol.strokes]
        if own := [piece for index, start, end in parts if len(piece := curves[index][start:end])]:
            points = np.concatenate(own)
            at = complex(points.real.mean(), points.imag.min() - _TEXT * 0.8)
            if symbol.kind == "hand":
                tip = points[np.abs(points - middle).argmax()]
                at = tip + _TEXT * (1j if tip.imag > middle.imag else -1j)
            yield _Figure(_colour(symbol), own, _caption(symbol), at)


def _colour(symbol: Symbol) -> str:
    if symbol.replaced or symbol.excluded:
        return _FADED
    spare = list(_PALETTE.values())
    return _COLOURS.get(symbol.kind) or spare[crc32(symbol.kind.encode(errors="replace")) % len(spare)]


def _caption(symbol: Symbol) -> str:
    if symbol.kind in ("face", "centre", "tick", "noise", "wire"):
        return ""
    name = xml_safe(str(symbol.value) if symbol.value is not None else symbol.hand or symbol.kind)[:40]
    name = " ".join(name.split()) + "?" * bool(symbol.doubtful)
    return f"({name})" if symbol.replaced else name


def _svg(case: Case) -> str:
    width, height, figures = _lay_out(case)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}"',
        f' stroke-width="{_LINE}" stroke-linecap="round" stroke-linejoin="round"',
        f' font-family="sans-serif" font-size="{_TEXT}" text-anchor="middle" dominant-baseline="middle">',
        f"<title>{escape(xml_safe(case.drawing.id))}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for figure in figures:
        for curve in figure.curves:
            # A dot needs two points to be drawn.
            path = " ".join(f"{z.real:.1f},{z.imag:.1f}" for z in curve.tolist() * (1 + (len(curve) == 1)))
            lines.append(f'<polyline fill="none" stroke="{figure.colour}" points="{path}"/>')
        if figure.caption:
            place = f'x="{figure.at.real:.1f}" y="{figure.at.imag:.1f}"'
            lines.append(f'<text {place} fill="{figure.colour}">{escape(figure.caption)}</text>')
    return "\n".join([*lines, "</svg>\n"])


def _png(case: Case) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    width, height, figures = _lay_out(case)
    zoom = _OVERSAMPLING
    image = Image.new("RGB", (width * zoom, height * zoom), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_TEXT * zoom)
    for figure in figures:
        for curve in figure.curves:
            points = [(z.real * zoom, z.imag * zoom) for z in curve.tolist()]
            pen.line(points, figure.colour, _LINE * zoom)
            for point in points:
                pen.circle(point, (_LINE * zoom - 1) / 2, figure.colour)
        pen.text((figure.at.real * zoom, figure.at.imag * zoom), figure.caption, figure.colour, font, "mm")
    image.reduce(zoom).save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


EXPORTS: dict[str, Export[Any]] = {"svg": file_each(".svg", _svg), "png": file_each(".png", _png)}
