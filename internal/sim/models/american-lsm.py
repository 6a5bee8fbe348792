"""An American option on one or more assets, by Longstaff and Schwartz's regression."""

from common.american import advance, basis, cash_flow, describe, exercise_value, np, price, solve_ridged


def exercises(option, prices, gain, coefficients):
    return gain >= basis(option, prices) @ coefficients


def moments(rng, option, date, rules):
    """One path's share of the regression of later cash flows on the prices at a date."""
    prices = advance(rng, option, option["spot"], date)
    if exercise_value(option, prices) <= 0:
        return None
    terms = basis(option, prices)
    return np.outer(terms, terms), terms * cash_flow(rng, option, prices, date, exercises, rules)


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
    paths=100_000,
):
    option = describe(payoff, assets, spot, strike, rate, dividend, vol, correlation, maturity, dates)
    rules = np.zeros((dates + 1, len(basis(option, option["spot"]))))
    for date in range(dates - 1, 0, -1):
        matrix, target = run(moments, paths, option=option, date=date, rules=rules)
        rules[date] = rules[date + 1] if np.isnan(target[0]) else solve_ridged(matrix, target)
    return run(price, 1_000_000, option=option, exercises=exercises, rules=rules)
