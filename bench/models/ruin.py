"""Chance that a gambler reaches the goal before going broke, in a game that favours the house."""


def sample(rng, stake=10, goal=20, p=0.49):
    while 0 < stake < goal:
        if rng.random() < p:
            stake += 1
        else:
            stake -= 1
    return stake == goal
