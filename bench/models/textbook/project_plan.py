"""Project management: the length of a PERT network whose tasks take triangular times."""

# name: (optimistic, likely, pessimistic, predecessors)
TASKS = {
    "excavate": (1, 2, 3, []),
    "foundation": (2, 3.5, 8, ["excavate"]),
    "walls": (6, 9, 18, ["foundation"]),
    "roof": (4, 5.5, 10, ["walls"]),
    "plumbing": (1, 4.5, 5, ["walls"]),
    "wiring": (3, 7.5, 9, ["walls"]),
    "siding": (5, 6.5, 11, ["roof"]),
    "boards": (3, 9, 10, ["plumbing", "wiring"]),
    "floors": (3, 4, 5, ["boards"]),
    "painting": (5, 8, 17, ["siding", "boards"]),
    "fixtures": (1, 2, 3, ["floors", "painting"]),
}


def sample(rng, deadline=47.0):
    finish = {}
    for name, (low, mode, high, before) in TASKS.items():
        start = max((finish[task] for task in before), default=0.0)
        finish[name] = start + rng.triangular(low, mode, high)
    length = max(finish.values())
    return {"length": length, "late": length > deadline}
