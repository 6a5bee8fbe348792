"""Convolutions, integrals and derivatives of sampled functions."""

from intrinsics import select
from np_array import as_axes, as_length, asarray, is_sequence, ndarray, tabulate, widest_dtype
from np_creation import zeros
from np_products import inner_product
from np_shaping import atleast_1d, diff, moveaxis


def _slide(a: object, v: object, mode: str, flipped: bool) -> ndarray:
    a, v = atleast_1d(a), atleast_1d(v)
    if a.ndim != 1 or v.ndim != 1 or len(a) == 0 or len(v) == 0:
        raise ValueError("the arrays must have one dimension, and cannot be empty")
    if mode not in ("full", "same", "valid"):
        raise ValueError("mode must be 'full', 'same' or 'valid'")
    v, short, long = v[::-1] if flipped else v, min(len(a), len(v)), max(len(a), len(v))
    if mode == "same":
        first, length = (short - select(flipped or len(a) >= len(v), 1, 0)) // 2, long
    else:
        first, length = (0, long + short - 1) if mode == "full" else (short - 1, long - short + 1)

    def item(index: tuple) -> float:
        lag = first + index[0] + 1 - len(v)
        i, j = max(lag, 0), max(-lag, 0)
        overlap = (short if mode == "valid" else as_length(min(len(a) - i, len(v) - j)),)
        return inner_product(_from(a, i, overlap), _from(v, j, overlap))

    return tabulate((as_length(length),), item, widest_dtype((a, v)))


def _from(line: ndarray, start: int, shape: tuple) -> ndarray:
    return line._view(line._start + start * line._strides[0], shape, line._strides)


def convolve(a: object, v: object, mode: str = "full") -> ndarray:
    return _slide(a, v, mode, True)


def correlate(a: object, v: object, mode: str = "valid") -> ndarray:
    return _slide(a, v, mode, False)


def trapezoid(y: object, x: object = None, dx: float = 1.0, axis: int = -1) -> object:
    if x is not None:
        dx = diff(x) if asarray(x).ndim == 1 else diff(moveaxis(x, axis, -1))
    y = moveaxis(y, axis, -1)
    return (dx * (y[..., 1:] + y[..., :-1]) / 2.0).sum(-1)


def _slopes(f: ndarray, spacing: object, axis: int) -> ndarray:
    result = zeros(f.shape)
    y, slopes = moveaxis(f, axis, -1), moveaxis(result, axis, -1)
    if y.shape[-1] < 2:
        raise ValueError("a gradient needs at least two items")
    if is_sequence(spacing) and asarray(spacing).shape != y.shape[-1:]:
        raise ValueError("distances must match the length of the corresponding dimension")
    if is_sequence(spacing):
        gaps = diff(spacing)
        chords = diff(y) / gaps
        slopes[..., 1:-1] = (chords[..., :-1] * gaps[1:] + chords[..., 1:] * gaps[:-1]) / (gaps[1:] + gaps[:-1])
    else:
        chords = diff(y) / spacing
        slopes[..., 1:-1] = (y[..., 2:] - y[..., :-2]) / (2.0 * spacing)
    slopes[..., 0], slopes[..., -1] = chords[..., 0], chords[..., -1]
    return result


def gradient(f: object, *spacings: object, axis: object = None) -> object:
    f, results = asarray(f), ()
    axes = as_axes(axis, f.ndim)
    if len(spacings) == 0 or len(spacings) == 1 and not is_sequence(spacings[0]):
        spacings = (spacings or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError("gradient takes one spacing, or one for each axis")
    for axis in axes:
        results += (_slopes(f, spacings[len(results)], axis),)
    return results[0] if len(results) == 1 else results
