"""An American option on one or more assets, by Picazo's classification of where to exercise."""

from common.american import advance, basis, describe, exercise_value, holding_value, np, price, solve_ridged


def exercises(option, prices, gain, weights):
    return basis(option, prices) @ weights >= 0


def labelled_point(rng, option, date, rules, inner):
    """Prices at a date, and how much better it seems to exercise there than to hold."""
    prices = advance(rng, option, option["spot"], date)
    gain = exercise_value(option, prices)
    if gain <= 0:
        return None
    return prices, gain - holding_value(rng, option, prices, date, exercises, rules, inner)


def classifier(rng, option, points, margins):
    """Logistic regression on the margins' signs, by Newton's method.

    Each point weighs as much as its margin, so that noise in the margins does not move the boundary.
    """
    size = len(basis(option, points[0]))
    weights = np.zeros(size)
    for _ in range(10):
        curvature, slope = np.zeros((size, size)), np.zeros(size)
        for i in range(len(margins)):
            if not np.isnan(margins[i]):
                terms = basis(option, points[i])
                chance = 1 / (1 + np.exp(-min(max(terms @ weights, -15.0), 15.0)))
                curvature += np.outer(abs(margins[i]) * chance * (1 - chance) * terms, terms)
                slope += abs(margins[i]) * ((margins[i] > 0) - chance) * terms
        weights = weights + solve_ridged(curvature, slope)
    return weights


def study(
    run,
    payoff="put",
    assets=1,
    spot=36.0,
    strike=40.0,
    rate=0.06,
    dividend=0.0,
    vol=0.2,
    correlation=0.0,
    maturity=1.0,
    dates=50,
    points=10_000,
    inner=50,
):
    option = describe(payoff, assets, spot, strike, rate, dividend, vol, correlation, maturity, dates)
    rules = np.zeros((dates + 1, len(basis(option, option["spot"]))))
    for date in range(dates - 1, 0, -1):
        prices, margins = run(labelled_point, points, keep=True, option=option, date=date, rules=rules, inner=inner)
        rules[date] = run(classifier, 1, option=option, points=prices, margins=margins)
    return run(price, 1_000_000, option=option, exercises=exercises, rules=rules)
