"""The result of a run."""

from dataclasses import dataclass
from typing import Any

_BY_LEVEL = {"quantiles": "q", "tail_means": "tail_mean"}


@dataclass(frozen=True, repr=False)
class Result:
    """What a job found. It prints as the montemesh program would print it."""

    raw: dict[str, Any]
    """Every field of the program's JSON result."""

    def __repr__(self) -> str:
        return str(self.raw["text"]).rstrip()

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each parameter point and output, as `pandas.DataFrame` takes them."""
        return [_flat(row) for row in self.raw["results"]]

    def row(self, output: str | None = None, /, **params: object) -> dict[str, Any]:
        """Returns the one row that has this output and these parameters."""
        found = [
            row
            for row in self.raw["results"]
            if output in (None, row["output"]) and all(row["params"].get(k) == v for k, v in params.items())
        ]
        if len(found) != 1:
            raise LookupError(f"{len(found)} rows match; choose one with row(output, parameter=value), or see rows")
        return _flat(found[0])

    @property
    def mean(self) -> float:
        """The mean of a result that has one row."""
        return _number(self.row()["mean"])

    @property
    def stderr(self) -> float:
        """The standard error of that mean."""
        return _number(self.row()["stderr"])

    @property
    def samples(self) -> int:
        return int(self.raw["samples"])

    @property
    def seed(self) -> int:
        return int(self.raw["seed"])

    @property
    def digest(self) -> str:
        """A hash of the exact tallies: equal digests mean equal bits."""
        return str(self.raw["digest"])

    @property
    def job(self) -> str:
        return str(self.raw["job"])

    @property
    def receipt(self) -> str:
        """The CID of the last checkpoint."""
        return str(self.raw["receipt"])

    @property
    def partial(self) -> bool:
        """Whether the job stopped short of what was asked."""
        return bool(self.raw["partial"])


def _number(figure: float | None) -> float:
    return float("nan") if figure is None else figure


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """Gives a row the columns that `--out` writes."""
    figures = dict(row)
    params = figures.pop("params") or {}
    figures["ci95_low"], figures["ci95_high"] = figures.pop("ci95") or (None, None)
    for field, prefix in _BY_LEVEL.items():
        intervals = figures.pop(field + "_ci95", {})
        for level, value in figures.pop(field, {}).items():
            name = prefix + level
            figures[name], (figures[name + "_low"], figures[name + "_high"]) = value, intervals[level]
    return {"param_" + name if name in figures else name: value for name, value in params.items()} | figures
