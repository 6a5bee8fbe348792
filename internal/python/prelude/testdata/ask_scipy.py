"""Writes the JSON files beside it from SciPy."""

import itertools
import json
import math
import re

import numpy as np
from scipy import special, stats

LEVELS = [1e-4, 1e-3, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999, 0.9999]


def or_normal(distribution):
    """Past this spread the normal is as good, and SciPy's own quantiles give out."""
    return stats.norm(distribution.mean(), distribution.std()) if distribution.std() > 1e6 else distribution


class Zipf:
    """SciPy's zipf, cut off at the largest int as NumPy's is."""

    def __init__(self, a):
        self.a = a

    def ppf(self, _):
        return [1, 2, 3, 5, 10, 100, 1e4, 1e8, 1e12, 1e16]

    def cdf(self, k):
        whole = special.zeta(self.a, 1)
        return (whole - special.zeta(self.a, k + 1)) / (whole - special.zeta(self.a, 2.0**63))


# The arguments lie on both sides of each change of method, and far out.
SAMPLERS = [
    ("rng.beta", stats.beta, [(0.5, 0.5), (0.999, 3), (1, 1), (3, 0.2), (2, 5), (1e-3, 2e-3), (1e6, 1), (1e9, 3e9)]),
    ("rng.binomial", lambda n, p: or_normal(stats.binom(n, p)), [
        (1, 0.3), (5, 0.5), (19, 0.5), (20, 0.5), (21, 0.51), (100, 0.0999), (100, 0.1), (100, 0.95), (1000, 0.7),
        (10**9, 9.9e-9), (10**9, 1e-8), (10**9, 0.4), (10**17, 2e-16), (9 * 10**18, 0.5),
    ]),
    ("rng.chisquare", stats.chi2, [(0.1,), (2,), (5,), (1e7,)]),
    ("rng.exponential", lambda scale: stats.expon(0, scale), [(3,)]),
    ("rng.f", stats.f, [(1, 1), (2, 7), (300, 500)]),
    ("rng.gamma", lambda a, scale: stats.gamma(a, 0, scale), [(2.5, 3), (0.4, 1e-100)]),
    ("rng.geometric", stats.geom, [(0.999,), (0.3,), (1e-12,)]),
    ("rng.gumbel", stats.gumbel_r, [(1, 2)]),
    ("rng.hypergeometric", lambda good, bad, n: stats.hypergeom(good + bad, good, n), [
        (5, 7, 4), (16, 100, 50), (17, 100, 50), (17, 17, 17), (100, 30, 110), (30, 100, 120), (20, 10**5, 2000),
        (900, 2000, 1500),
    ]),
    ("rng.hypergeometric", lambda good, bad, n: stats.binom(n, good / (good + bad)), [(9 * 10**8, 10**8, 1000)]),
    ("rng.laplace", stats.laplace, [(1, 2)]),
    ("rng.logistic", stats.logistic, [(1, 2)]),
    ("rng.lognormal", lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)), [(1, 0.5), (0, 50)]),
    ("rng.logseries", stats.logser, [(0.01,), (0.6,), (0.999,)]),
    ("rng.negative_binomial", stats.nbinom, [(0.3, 0.1), (1, 0.5), (10, 0.5), (1e4, 1e-3)]),
    ("rng.noncentral_chisquare", stats.ncx2, [(0.3, 2), (0.99, 50), (1, 3), (3, 1e-9), (4, 1e4)]),
    ("rng.noncentral_f", stats.ncf, [(0.5, 8, 2), (3, 20, 5)]),
    ("rng.normal", stats.norm, [(1, 2)]),
    ("rng.pareto", stats.lomax, [(0.05,), (3,), (1e20,)]),
    ("rng.poisson", lambda lam: or_normal(stats.poisson(lam)), [
        (1e-3,), (0.7,), (4,), (9.999,), (10,), (13.7,), (250,), (1e6,), (1e13,), (9e18,),
    ]),
    ("rng.power", stats.powerlaw, [(0.05,), (5,), (1e9,)]),
    ("rng.rayleigh", lambda scale: stats.rayleigh(0, scale), [(2,)]),
    ("rng.standard_cauchy", stats.cauchy, [()]),
    ("rng.standard_gamma", stats.gamma, [(1e-3,), (0.5,), (0.999,), (1,), (1.001,), (30,), (1e5,)]),
    ("rng.standard_gamma", lambda a: or_normal(stats.gamma(a)), [(1e20,)]),
    ("rng.standard_t", stats.t, [(0.2,), (2,), (5,), (1e9,)]),
    ("rng.triangular", lambda a, c, b: stats.triang((c - a) / (b - a), a, b - a), [(0, 0, 1), (-1, 0.5, 4), (2, 3, 3)]),
    ("rng.uniform", lambda a, b: stats.uniform(a, b - a), [(-1, 3)]),
    ("rng.vonmises", lambda _, kappa: stats.vonmises(kappa), [(0, 1e-9), (0, 0.5), (0, 4), (0, 1e3), (0, 1e14)]),
    ("rng.wald", lambda mean, scale: stats.invgauss(mean / scale, 0, scale), [(1, 1), (3, 0.01), (2, 500)]),
    ("rng.wald", lambda _, scale: stats.levy(0, scale), [(1e20, 1)]),
    ("rng.weibull", stats.weibull_min, [(0.05,), (1.5,), (1e6,)]),
    ("rng.zipf", Zipf, [(1.0001,), (1.2,), (2,), (8,)]),
    ("random.betavariate", stats.beta, [(2, 3)]),
    ("random.binomialvariate", stats.binom, [(30, 0.4)]),
    ("random.expovariate", lambda rate: stats.expon(0, 1 / rate), [(4,)]),
    ("random.gammavariate", lambda a, scale: stats.gamma(a, 0, scale), [(2, 3)]),
    ("random.gauss", stats.norm, [(1, 2)]),
    ("random.getrandbits", lambda k: stats.randint(0, 2**k), [(3,), (40,)]),
    ("random.lognormvariate", lambda mu, sigma: stats.lognorm(sigma, 0, math.exp(mu)), [(1, 2)]),
    ("random.paretovariate", stats.pareto, [(3,)]),
    ("random.randint", lambda a, b: stats.randint(a, b + 1), [(1, 6)]),
    ("random.randrange", stats.randint, [(-2, 5)]),
    ("random.triangular", lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a), [(1, 5, 2)]),
    ("random.uniform", lambda a, b: stats.uniform(b, a - b), [(3, 1)]),
    ("random.vonmisesvariate", lambda mu, kappa: stats.vonmises(kappa, mu), [(math.pi, 2)]),
    ("random.weibullvariate", lambda scale, a: stats.weibull_min(a, 0, scale), [(2, 3)]),
]  # fmt: skip


# Each family's shapes: ordinary ones, then extreme ones, and last bad ones.
FAMILIES = {
    "bernoulli": [(0.3,), (0,), (1,), (2,)],
    "beta": [(2, 5), (0.5, 0.5), (1, 1), (0.01, 30), (3, 1e9), (2e7, 1e7), (0, 1)],
    "binom": [(5, 0.5), (100, 0.93), (1e12, 1e-11), (1e8, 0.4), (7, 0), (7, 1), (0, 0.5), (2.5, 0.5)],
    "cauchy": [()],
    "chi2": [(5,), (2,), (0.1,), (1e5,), (0,)],
    "expon": [()],
    "f": [(3, 20), (2, 3), (1, 1), (0.1, 500), (1e4, 1e5), (1, 0)],
    "gamma": [(2.5,), (-1,)],
    "genextreme": [(0.3,), (-0.2,), (0,), (1,), (9e-4,), (-0.7,), (-3,), (4,), (math.inf,)],
    "genpareto": [(0.2,), (-0.3,), (0,), (-1,), (1e-12,), (0.7,), (5,), (-4,), (math.nan,)],
    "geom": [(0.3,), (0.5,), (1e-9,), (0,)],
    "gumbel_r": [()],
    "laplace": [()],
    "logistic": [()],
    "lognorm": [(0.5,), (1e-3,), (10,), (0,)],
    "nbinom": [(5, 0.5), (0.3, 0.01), (1e7, 0.999), (3, 1), (0, 0.5)],
    "norm": [()],
    "pareto": [(3,), (1.5,), (0.5,), (1e3,), (0,)],
    "poisson": [(3.5,), (40,), (1e-9,), (5e4,), (0,), (-1,)],
    "t": [(5,), (2,), (0.7,), (300,), (0,)],
    "triang": [(0.3,), (0,), (1,), (2,)],
    "truncnorm": [(-1, 2), (0, math.inf), (-math.inf, -3), (50, 51), (0.5, 0.6), (-math.inf, math.inf), (1, 1)],
    "uniform": [()],
    "weibull_min": [(1.5,), (1,), (0.1,), (200,), (0,)],
}

# Where SciPy itself cancels, overflows or skips a check of the shapes.
LOSSY = [
    r"\.(f|geom|truncnorm)\.isf.* at 1e-12", r"triang.ppf.* at 1e-12, 0$", r"triang.*\.sf.* at 0.9999",
    r"beta.*(cdf|sf|ppf).*, 1000000000$", r"(beta|binom).*logp.*0000000", r"geom.*\.pmf.*1e-09$",
    r"(bernoulli|binom).*logcdf.*, (2|2.5, 0.5)$", r"(pareto.*log|weibull_min.*pdf).* at 50.5, (1000|200)$",
    r"gammaln.* at 0.9999",
]  # fmt: skip


def distributions(samplers=SAMPLERS):
    for name, family, argument_lists in samplers:
        for arguments in argument_lists:
            distribution = family(*arguments)
            cuts = sorted({float(x) for x in distribution.ppf(LEVELS) if x == 0 or 1e-300 < abs(x) < 1e300})
            if "beta" in name or "gamma" in name:
                # Draws this near the ends round to them.
                cuts = [x for x in cuts if x > 0 and not 1 - 1e-12 < x <= 1] + [1e-200, 1e-20, 0.5]
            cuts = sorted(cuts)
            below = [round(float(distribution.cdf(x)), 7) for x in cuts]
            yield {"Name": name, "Arguments": [repr(a) for a in arguments], "Cuts": cuts, "Below": below}


def tails():
    levels = [-0.1, 0, 1e-100, 1e-9, 4e-4, 0.025, 0.3, 0.5, 0.9, 1]
    families = [("norm", ()), ("norm", (1, 2)), ("norm", (1, -2))]
    families += [("t", (df,)) for df in (-1, 1, 2.5, 29, 30, 1e4)] + [("t", (5, 1, 2))]
    families += [("chi2", (df,)) for df in (0, 1, 2, 7.5, 300, 2.1e5)]
    families += [("gamma", (2.5,)), ("gamma", (20, 1, 0.05)), ("gamma", (-1,)), ("expon", ()), ("expon", (1, 2))]
    families += [("lognorm", (0.5,)), ("lognorm", (2, 1, 3)), ("lognorm", (0,))]
    for name, arguments in families:
        distribution = getattr(stats, name)(*arguments)
        points = [-math.inf, -30, 0, 0.5, 1.9, 8, 1e3, math.inf]
        if name == "chi2":
            points += [round(arguments[0] + z * math.sqrt(2 * arguments[0]), 2) for z in (-3, 0, 9)]
        for method in ("pdf", "cdf", "sf", "ppf", "isf"):
            xs = levels if method in ("ppf", "isf") else points[1:7] + points[8:] if method == "pdf" else points
            want = [repr(float(y)) for y in getattr(distribution, method)(np.array(xs))]
            yield {"Name": name, "Method": method, "Arguments": list(arguments), "X": list(map(repr, xs)), "Want": want}


def variates():
    def arguments(name):
        place = (2,) if isinstance(getattr(stats, name), stats.rv_discrete) else (2, 3)
        return [(*FAMILIES[name][0], *place)]

    return distributions([(f"stats.{name}.rvs", getattr(stats, name), arguments(name)) for name in FAMILIES])


def table(calls, rows):
    """The calls' values for each row of arguments, which they know as x."""
    texts = [", ".join(f"{x:.15g}" for x in row) for row in rows]

    def value(call, text):
        if any(re.search(pattern, f"{call} at {text}") for pattern in LOSSY):
            return "?"
        return f"{eval(call, {'stats': stats, 'special': special, 'x': [float(x) for x in text.split(',')]}):.11g}"

    return {"Calls": calls, "Rows": texts, "Want": [" ".join(value(call, text) for call in calls) for text in texts]}


def family_values():
    for name, shape_lists in FAMILIES.items():
        family = getattr(stats, name)
        density = "pmf" if isinstance(family, stats.rv_discrete) else "pdf"
        given = ", ".join(f"x[{i + 1}]" for i in range(family.numargs))
        points, levels = [], []
        for shapes in shape_lists:
            inside = [float(f"{x:.7g}") for x in family.ppf([1e-30, 1e-3, 0.4, 0.8, 1 - 1e-9], *shapes)]
            points += [(x, *shapes) for x in sorted({-50, 0, 1, 50.5, *filter(math.isfinite, inside)})]
            levels += [(q, *shapes) for q in (0, 1e-12, 0.025, 0.5, 0.9, 1)]
        points += [(math.nan, *shape_lists[0])]
        levels += [(q, *shape_lists[0]) for q in (-0.1, 1.1, math.nan)]
        methods = (density, "log" + density, "cdf", "sf", "logcdf", "logsf")
        yield table([f"stats.{name}({given}).{method}(x[0])" for method in methods], points)
        yield table([f"stats.{name}.{method}(*x)" for method in ("ppf", "isf")], levels)
        moments = [f"stats.{name}.{method}(*x)" for method in ("mean", "var")]
        yield table(moments, [(*shapes, 2) if density == "pmf" else (*shapes, 2, 3) for shapes in shape_lists])


def special_values():
    def calls(names):
        return [f"special.{name}(*x)" for name in names.split()]

    sizes = [0, 1e-300, 1e-9, 0.3, 0.5, 0.50000001, 0.9, 1 - 1e-12, 1, 4, 38.5, 800, math.inf]
    numbers = [(sign * x,) for x in sizes for sign in (1, -1)] + [(math.nan,)]
    yield table(calls("expit logit log_expit erf erfc erfinv ndtr log_ndtr ndtri gamma gammaln"), numbers)
    yield table(calls("factorial"), [(n,) for n in (-1, 0, 2.5, 20, 170, 171)])
    pairs = list(itertools.product([0, 1e-3, 1, 7, 60.5, 1000], repeat=2))
    yield table(calls("beta betaln comb"), [*pairs, (1e15, 3), (60, 30), (1e9, 1e8)])
    yield table(calls("gammainc gammaincc xlogy"), [*pairs, (-1, 1), (1, -1), (math.inf, 1), (1, math.inf)])
    yield table(calls("betainc"), list(itertools.product([-1, 0, 0.2, 40], [0, 3, 1e4], [0, 0.004, 0.9, 1, 2])))


def values():
    return itertools.chain(family_values(), special_values())


if __name__ == "__main__":
    for cases in (distributions, variates, tails, values):
        with open(f"{cases.__name__}.json", "w") as file:
            file.write("[\n" + ",\n".join(json.dumps(case) for case in cases()) + "\n]\n")
