"""Each function of rng is a model that must agree with CPython."""

import math
from math import sqrt as root

SQUARES = [n * n for n in range(100)]
LIMIT: int = 0
while SQUARES[LIMIT] < 50:
    LIMIT += 1


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def folded(rng):
    total = 0
    for i in range(2000):
        total += i % LIMIT
    return total + fibonacci(10) + SQUARES[rng.integers(100)]


def int_becomes_float(rng):
    total = 0
    for _ in range(rng.integers(3)):
        total += rng.random()
    return total, isinstance(total, int), math.copysign(1, -total)


def unbound_after_loop(rng):
    for i in range(rng.integers(3)):
        pair = (i, rng.random())
    return pair


def none_until_set(rng):
    previous, rises = None, 0
    for _ in range(50):
        x = rng.random()
        if previous is not None and x > previous:
            rises += 1
        previous = x
    return rises


def string_states(rng):
    state, visits = "sun", {"sun": 0, "rain": 0}
    for _ in range(40):
        if rng.random() < 0.3:
            state = "rain" if state == "sun" else "sun"
        visits[state] += 1
    return visits


def loop_else(rng):
    for first in range(2, 60):  # noqa: B007
        if rng.random() < 0.02:
            break
    else:
        first = -1
    while rng.random() < 0.5:
        if first % 2:
            break
    else:
        return None
    return first


def remainder_after_unrolling(rng):
    total = 0.0
    for i in range(103):
        if i % 7 == 0:
            continue
        total += i * rng.random()
    return total, i


def counter():
    count = 0

    def bump(by=1):
        nonlocal count
        count += by
        return count

    return bump


def closures(rng):
    bump = counter()
    while rng.random() < 0.8:
        bump(rng.integers(3))
    scale = 2
    scaled = lambda x: scale * x  # noqa: E731
    scale = rng.random()
    return scaled(bump())


def arrivals(rng, horizon):
    clock = rng.exponential()
    while clock < horizon:
        yield clock
        clock += rng.exponential()


def generators(rng):
    total = 0.0
    for i, clock in enumerate(arrivals(rng, 6)):
        if i == 1:
            continue
        if clock > 5:
            return {"late": i, "total": None}
        if i > 5:
            break
        total += clock
    return {"total": total, "late": None}


def twice(function):
    return lambda *args: 2 * function(*args)


@twice
def hypotenuse(a, b):
    return root(a * a + b * b)


def decorated(rng):
    return hypotenuse(rng.random(), 1)


def summary(x):
    if x < 0.5:
        return {"side": -1, "size": 0.5 - x}
    return {"side": 1, "size": x - 0.5}


def dict_from_branches(rng):
    result = summary(rng.random())
    result["extra"] = [result["side"], (1, rng.random())]
    return result


def outputs_named_in_a_loop(rng):
    result = {}
    for k in range(40):
        result[f"x{k}"] = rng.random()
    return result


def queue_grows_while_iterated(rng):
    queue = [0]
    for depth in queue:
        if depth < 4:
            for _ in range(rng.integers(3)):
                queue.append(depth + 1)
    return len(queue), max(queue)


def stack_of_pairs(rng):
    stack, total = [(0, 1.0)], 0.0
    while stack:
        depth, weight = stack.pop()
        total += weight
        if depth < 6 and rng.random() < 0.6:
            stack += [(depth + 1, weight * rng.random()), (depth + 1, weight / 2)]
    return total


def alias_across_passes(rng):
    a, seen = [0.0], 0.0
    b = [1.0]
    for _ in range(50):
        a[0] += rng.random()
        seen += b[0]
        b = a
    return seen


def raises(rng):
    x = rng.random()
    assert x > 0.1, f"{x} is small"
    if x > 0.8:
        raise ValueError("too large")
    return 1 / int(4 * x)


def agents_as_dicts(rng):
    agents = [{"state": "well", "since": 0} for _ in range(40)]
    for day in range(3):
        for agent in agents:
            if agent["state"] == "well" and rng.random() < 0.1:
                agent["state"], agent["since"] = "ill", day
    return sum(agent["since"] + 1 for agent in agents if agent["state"] == "ill")


def counts_by_a_drawn_key(rng):
    counts = {1: 0, 2: 0, 3: 0}
    for _ in range(50):
        counts[rng.integers(1, 4)] += 1
    return counts


if __name__ == "__main__":
    import sys

    with open(sys.argv[1]) as file:
        print({line for line in file})


def identity_after_paths_meet(rng):
    u, v, w = [1, 2], [3, 4], [1, 2]
    chosen = u if rng.random() < 0.5 else w
    for _ in range(50):
        if rng.random() < 0.02:
            v = u
    return u is v, chosen is u, chosen is w, v is w
