"""The functions of the operator module that serve as keys and as steps of reductions."""


def add(a: object, b: object) -> object:
    return a + b


def sub(a: object, b: object) -> object:
    return a - b


def mul(a: object, b: object) -> object:
    return a * b


def itemgetter(*items: object) -> object:
    return lambda x: x[items[0]] if len(items) == 1 else tuple(x[item] for item in items)


def attrgetter(*names: str) -> object:
    return lambda x: getattr(x, names[0]) if len(names) == 1 else tuple(getattr(x, name) for name in names)
