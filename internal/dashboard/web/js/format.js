// Numbers as people read them. An estimate is rounded as it is in the terminal.

export const missing = "–";

export const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
export const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }).format;
export const counted = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => (100 * share).toFixed(1) + "%";

export const byName = new Intl.Collator("en", { numeric: true }).compare;

export function compact(x) {
  const prefixes = ["", "k", "M", "G", "T", "P", "E"];
  for (; prefixes.length > 1 && x >= 999.5; prefixes.shift()) x /= 1000;
  return Number(x.toPrecision(3)) + prefixes[0];
}

// brief writes a number to so many digits, without trailing zeros.
export function brief(x, digits = 4) {
  if (x == null) return missing;
  const rounded = Number(x.toPrecision(digits));
  return x !== 0 && (Math.abs(x) < 1e-4 || Math.abs(x) >= 1e7) ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

export function duration(s) {
  const pair = (big, small, bigUnit, smallUnit) => {
    const total = Math.round(s / small), rest = total % (big / small);
    return `${(total - rest) / (big / small)} ${bigUnit}` + (rest ? ` ${rest} ${smallUnit}` : "");
  };
  if (s >= 86400) return pair(86400, 3600, "d", "h");
  if (s >= 3600) return pair(3600, 60, "h", "min");
  if (s >= 60) return pair(60, 1, "min", "s");
  if (s >= 1) return Number(s.toFixed(1)) + " s";
  if (s >= 1e-3) return Number((s * 1e3).toPrecision(s < 0.01 ? 2 : 3)) + " ms";
  if (s >= 1e-6) return Number((s * 1e6).toPrecision(2)) + " µs";
  return s > 0 ? Number((s * 1e9).toPrecision(2)) + " ns" : "0";
}

// timeSteps are the gaps between the ticks of a time axis, in seconds.
export const timeSteps = [
  ...[1e-4, 1e-3, 1e-2, 0.1].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit)),
  ...[1, 2, 3, 6, 12, 24, 48, 120, 240, 720, 2400, 8760].map((hours) => hours * 3600),
];

const decade = (x, digits) => Number(x.toExponential(digits - 1).split("e")[1]);

// rounding returns what writes numbers near x to the place of the spread's second digit, and their power of ten.
function rounding(x, spread) {
  const first = decade(Math.max(Math.abs(x), spread), 17), last = Math.max(decade(spread, 2) - 1, first - 16);
  const power = last <= 0 && first >= -4 ? 0 : first;
  const digits = (y) => (y / 10 ** power).toFixed(Math.max(power - last, 0)).replace(/^-(?=[0.]+$)/, "");
  return { digits, suffix: power ? "e" + power : "" };
}

// estimateParts returns a row's mean, and what follows it.
export function estimateParts({ mean, stderr }) {
  if (mean == null || stderr == null) return [brief(mean, 15), ""];
  if (stderr === 0) return [brief(mean, 15), " (all equal)"];
  const { digits, suffix } = rounding(mean, stderr);
  return [digits(mean) + suffix, " ± " + digits(stderr) + suffix];
}

export const estimate = (row) => estimateParts(row).join("");

export function interval({ mean, stderr, ci95 }) {
  if (!ci95 || ci95[0] === ci95[1] || mean == null) return missing;
  const { digits, suffix } = rounding(mean, stderr || ci95[1] - ci95[0]);
  return ci95.map((end) => digits(end) + suffix).join(" to ");
}

export const parameter = (value) => (Array.isArray(value) ? `[${value.map(parameter).join(", ")}]` : String(value ?? ""));
