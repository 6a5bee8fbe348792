import numpy as np


def describe(payoff, assets, spot, strike, rate, dividend, vol, correlation, maturity, dates):
    """The option and its market. It can be exercised at the end of each of `dates` equal periods."""
    assets = max(assets, np.size(spot), np.size(dividend), np.size(vol))
    assert payoff in ("put", "max-call", "basket-put", "basket-call"), (
        "payoff must be put, max-call, basket-put or basket-call"
    )
    assert payoff != "put" or assets == 1, "a put has one asset; use basket-put for more"
    for values in (spot, dividend, vol):
        assert np.size(values) in (1, assets), "spot, dividend and vol must each have one value, or one for each asset"
    spot, dividend, vol = (np.full(assets, values, float) for values in (spot, dividend, vol))
    assert min(spot.min(), strike, maturity, dates) > 0, "spot, strike, maturity and dates must be positive"
    period = maturity / dates
    mixing = np.linalg.cholesky(np.where(np.eye(assets) == 1, 1.0, correlation))
    return {
        "on_max": payoff == "max-call" and assets > 1,
        "sign": 1.0 if payoff in ("max-call", "basket-call") else -1.0,
        "strike": strike,
        "dates": dates,
        "spot": spot,
        "discount": np.exp(-rate * period),
        "drift": (rate - dividend - vol**2 / 2) * period,
        "shock": vol[:, None] * np.sqrt(period) * mixing,
    }


def advance(rng, option, prices, periods=1):
    shocks = option["shock"] @ rng.standard_normal(len(prices))
    return prices * np.exp(periods * option["drift"] + np.sqrt(periods) * shocks)


def largest(prices):
    """The three highest prices, or zeros in their place."""
    first = second = third = 0.0
    for each in prices:
        first, second, third = max(first, each), max(second, min(first, each)), max(third, min(second, each))
    return first, second, third


def underlying(option, prices):
    return largest(prices)[0] if option["on_max"] else prices.mean()


def exercise_value(option, prices):
    """Negative when the option is out of the money."""
    return option["sign"] * (underlying(option, prices) - option["strike"])


def basis(option, prices):
    """Functions of the prices, from which a rule is made."""
    if not option["on_max"]:
        x = prices.mean() / option["strike"] - 1
        return np.array([1.0, x, x**2, x**3, x**4] + [each / option["strike"] - 1 for each in prices[1:]])
    a, b, c = (each / option["strike"] - 1 for each in largest(prices))
    terms = [1.0, a, b, a * a, a * b, b * b, a**3, a * a * b, a * b * b, b**3]
    return np.array(terms + [c, a * c, b * c, c * c] if len(prices) > 2 else terms)


def solve_ridged(matrix, target):
    """Solves normal equations, even if the data leave some terms undecided."""
    return np.linalg.solve(matrix + np.diag(1e-9 * np.diag(matrix) + 1e-30), target)


def cash_flow(rng, option, prices, date, exercises, rules):
    """What one path pays if it is held at a date and then follows the rules, discounted to that date."""
    discount = 1.0
    for later in range(date + 1, option["dates"] + 1):
        prices = advance(rng, option, prices)
        discount *= option["discount"]
        gain = exercise_value(option, prices)
        if gain > 0 and (later == option["dates"] or exercises(option, prices, gain, rules[later])):
            return discount * gain
    return 0.0


def holding_value(rng, option, prices, date, exercises, rules, paths):
    return sum(cash_flow(rng, option, prices, date, exercises, rules) for _ in range(paths)) / paths


def price(rng, option, exercises, rules):
    """Fresh paths cannot flatter the rules, so the estimate errs low."""
    return cash_flow(rng, option, option["spot"], 0, exercises, rules)
