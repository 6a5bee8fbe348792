"""An American option on one or more assets, by Ibáñez and Zapatero's search for the exercise boundary."""

from common.american import advance, describe, holding_value, largest, np, price, solve_ridged, underlying

MOVES = 16
# Near the boundary, holding is worth nearly as much as exercising, so a plain move would be short.
STRIDE = 3.0


def fixed_terms(option, prices):
    """Functions of what the search holds fixed: the trailing prices, or a basket's proportions."""
    if not option["on_max"]:
        return np.array([1.0] + [each / prices.mean() - 1 for each in prices[1:]])
    _, b, c = (each / option["strike"] - 1 for each in largest(prices))
    return np.array([1.0, b, b**2, b**3] + ([c, b * c] if len(prices) > 2 else []))


def exercises(option, prices, gain, boundaries):
    boundary = boundaries[np.argmax(prices) if option["on_max"] else 0]
    return gain >= fixed_terms(option, prices) @ boundary


def with_gain(option, prices, leader, gain):
    """Moves the leading price, or the whole basket, to where exercising gains so much."""
    level = option["strike"] + option["sign"] * gain
    if not option["on_max"]:
        return prices * (max(level, 1e-3 * option["strike"]) / prices.mean())
    leads = np.arange(len(prices)) == leader
    return np.where(leads, max(level, np.where(leads, 0.0, prices).max()), prices)


def boundary_point(rng, option, date, rules, inner):
    """Seeks the gain at which holding is worth the same, and returns its share of the boundary's fit."""
    prices, leader = advance(rng, option, option["spot"], date), rng.integers(rules.shape[1])
    terms = fixed_terms(option, with_gain(option, prices, leader, 0.0))
    gain, found = terms @ rules[date + 1, leader], 0.0
    for move in range(MOVES):
        trial = with_gain(option, prices, leader, max(gain, 0.0))
        gain = option["sign"] * (underlying(option, trial) - option["strike"])
        gain += STRIDE * (holding_value(rng, option, trial, date, exercises, rules, inner) - gain)
        if move >= MOVES // 2:
            found += gain / (MOVES - MOVES // 2)
    shares = [terms * (leader == each) for each in range(rules.shape[1])]
    return [(np.outer(share, terms), share * found) for share in shares]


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
    points=500,
    inner=100,
):
    option = describe(payoff, assets, spot, strike, rate, dividend, vol, correlation, maturity, dates)
    leaders = len(option["spot"]) if option["on_max"] else 1
    rules = np.zeros((dates + 1, leaders, len(fixed_terms(option, option["spot"]))))
    for date in range(dates - 1, 0, -1):
        fits = run(boundary_point, points * leaders, option=option, date=date, rules=rules, inner=inner)
        rules[date] = [solve_ridged(matrix, target) for matrix, target in fits]
    return run(price, 1_000_000, option=option, exercises=exercises, rules=rules)
