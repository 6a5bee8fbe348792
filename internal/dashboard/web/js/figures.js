// Describes the charts of one output, for chart.js. Each function returns nothing if its chart does not apply.

import { brief, compact, duration, estimate, grouped, parameter, percent } from "format";
import { groupBy, settings } from "quantities";

const mostLines = 8;

// figuresOf returns them with the most telling first.
export function figuresOf(job, quantity, swept) {
  const [first] = quantity.rows, where = settings(first, swept);
  if (quantity.isArray) return [band(quantity, swept)];
  return [sweep(quantity, swept), traces(job, first, where), convergence(job, first, where), histogram(first, where)].filter(Boolean);
}

function convergence(job, row, where) {
  const { points, bySamples } = job.trails?.find((trail) => trail.output === row.output) ?? {};
  if (!points) return;
  const [x, y, low, high] = [0, 1, 2, 3].map((i) => points.map((point) => point[i])), few = points.length < 3;
  // The first intervals are wide enough to flatten all the rest.
  const from = x.findIndex((at) => at >= x[0] + (x.at(-1) - x[0]) / 12);
  const within = [Math.min(...low.slice(from)), Math.max(...high.slice(from))];
  y.fill(null, 0, y.findLastIndex((mean) => mean < within[0] || mean > within[1]) + 1);
  return {
    heading: "Convergence", title: "Estimate and its 95% interval, " + (bySamples ? "by number of samples" : "over time"), aside: where,
    ...(bySamples ? { scale: "whole", tick: compact } : { scale: "time" }), x, span: [0, Math.max(bySamples ? 0 : job.now, x.at(-1)) * (few ? 1.1 : 1)],
    lines: [few ? { y, low, high, dots: true } : { y }], bands: [{ low, high }], within,
    tip: (i) => [bySamples ? grouped(x[i]) + " samples" : duration(x[i]), estimate({ mean: points[i][1], stderr: (high[i] - low[i]) / 3.92 })],
  };
}

function traces(job, row, where) {
  const trace = job.traces?.find((trace) => trace.output === row.output);
  if (!trace) return;
  const x = trace.means[0].map((_, i) => (i + 0.5) * trace.batch);
  return {
    heading: "Traces", title: `Each chain's mean over ${grouped(trace.batch)} steps, by step`, aside: where, scale: "whole", tick: compact, x, span: [0, x.length * trace.batch],
    lines: trace.means.map((y, chain) => ({ y, label: "chain " + chain })),
    tip: (i) => ["step " + grouped(x[i]), ...trace.means.map((y, chain) => `chain ${chain}: ${brief(y[i])}`)],
  };
}

// The axis of a sweep is the parameter with the most values, and each setting of the others is a line.
function sweep({ name, rows }, swept) {
  if (swept.length === 0) return;
  const valuesOf = (key) => [...new Map(rows.map((row) => [parameter(row.params[key]), row.params[key]])).values()];
  const isNumeric = (key) => valuesOf(key).every((value) => typeof value === "number");
  const [axis, ...others] = swept.toSorted((a, b) => isNumeric(b) - isNumeric(a) || valuesOf(b).length - valuesOf(a).length);
  const numeric = isNumeric(axis), values = numeric ? valuesOf(axis).sort((a, b) => a - b) : valuesOf(axis);
  const x = numeric ? values : [...values.keys()], groups = [...groupBy(rows, (row) => settings(row, others))];
  const lines = groups.slice(0, mostLines).map(([label, own]) => {
    const byValue = new Map(own.map((row) => [parameter(row.params[axis]), row])), at = values.map((value) => byValue.get(parameter(value)));
    return { label, at, dots: x.length <= 60, y: at.map((row) => row?.mean ?? null), low: at.map((row) => row?.ci95?.[0]), high: at.map((row) => row?.ci95?.[1]) };
  });
  const log = numeric && x.length > 2 && x[0] > 0 && x.at(-1) / x[0] >= 100 && x[x.length >> 1] < x.at(-1) / 5;
  const margin = (x.at(-1) - x[0]) * (numeric ? 0.04 : 0.5 / (x.length - 1));
  return {
    title: `${name} by ${axis}, with 95% intervals`, aside: shortOf(groups), x, lines,
    scale: log ? "log" : numeric ? undefined : "whole", tick: numeric ? undefined : (i) => parameter(values[i]).slice(0, 14),
    span: log ? [x[0] / 1.2, x.at(-1) * 1.2] : [x[0] - margin, x.at(-1) + margin],
    tip: (i) => [`${axis} = ${parameter(values[i])}`, ...lines.map(({ label, at }) => at[i] && (label && label + ": ") + estimate(at[i]))],
  };
}

const shortOf = (groups) => (groups.length > mostLines ? `the first ${mostLines} of ${grouped(groups.length)} curves` : "");

// One point of a sweep shows how its samples spread too. Several show only their means.
function band({ name, rows }, swept) {
  const groups = [...groupBy(rows, (row) => settings(row, swept))], shown = groups.slice(0, mostLines), [[, first]] = shown;
  const lines = shown.map(([label, own]) => ({ label, y: first.map((_, i) => own[i]?.mean ?? null) }));
  const bands = shown.map(([, own], series) => ({ series, opacity: 0.3, low: own.map((row) => row.ci95?.[0]), high: own.map((row) => row.ci95?.[1]) }));
  const levels = Object.keys(first[0].quantiles ?? {}).sort((a, b) => a - b);
  let spread = "";
  if (shown.length === 1 && levels.length > 1) {
    const at = (level) => first.map((row) => row.quantiles?.[level]);
    for (let i = 0; 2 * i + 1 < levels.length; i++) bands.push({ opacity: 0.12, low: at(levels[i]), high: at(levels.at(-1 - i)) });
    spread = `; the ${levels[0]} to ${levels.at(-1)} quantiles`;
  } else if (shown.length === 1) {
    const off = (sign, limit, clamp) => first.map((row) => (row.sd == null ? null : clamp(row.mean + sign * row.sd, row[limit])));
    bands.push({ opacity: 0.12, low: off(-1, "min", Math.max), high: off(1, "max", Math.min) });
    spread = "; one sd either side";
  }
  return {
    title: `The mean and its 95% interval, by index${spread}`, aside: shortOf(groups), scale: "whole", x: [...first.keys()], lines, bands,
    tip: (i) => [`${name}[${i}]`, ...shown.map(([label, own]) => own[i] && (label && label + ": ") + estimate(own[i]))],
  };
}

// Bins of unequal widths, such as those of --log-bins, are drawn equally wide.
function histogram(row, where) {
  const bins = (row.histogram ?? []).filter((bin) => bin.low != null && bin.high != null);
  if (bins.length === 0) return;
  const widths = bins.map((bin) => bin.high - bin.low), even = Math.max(...widths) <= 1.5 * Math.min(...widths);
  // A bin of one value is as wide as the least gap between two.
  const half = widths[0] > 0 ? 0 : Math.min(...bins.map((bin, i) => (i > 0 ? bin.low - bins[i - 1].low : Infinity)), bins.length > 1 ? Infinity : 1) / 2;
  const bars = bins.map((bin, i) => {
    const y = bin.mean ?? bin.count / row.n, error = bin.stderr == null ? null : 1.96 * bin.stderr;
    return { from: even ? bin.low - half : i, to: even ? bin.high + half : i + 1, y, low: error && y - error, high: error && y + error };
  });
  const shares = bins.every((bin, i) => Math.abs(bars[i].y - bin.count / row.n) < 1e-3), outside = 1 - bins.reduce((sum, bin) => sum + bin.count, 0) / row.n;
  return {
    heading: "Histogram", title: shares ? "Share of samples in each bin" : "Mean weight in each bin", aside: outside > 5e-4 ? `${percent(outside)} lie outside` : where,
    x: bars.map((bar) => (bar.from + bar.to) / 2), span: [bars[0].from, bars.at(-1).to], bars, fromZero: true,
    ...(!even && { scale: "whole", tick: (i) => brief(bins[i]?.low ?? bins.at(-1).high, 3) }),
    yTick: shares ? (share) => brief(100 * share) + "%" : undefined,
    tip: (i) => [widths[i] > 0 ? `${brief(bins[i].low, 6)} to ${brief(bins[i].high, 6)}` : brief(bins[i].low, 9), `${grouped(bins[i].count)} samples`, !shares && estimate(bins[i])],
  };
}
