"""Machine learning: the regret of Thompson sampling on a Bernoulli bandit."""
import numpy as np


class ThompsonAgent:
    def __init__(self, arms):
        self.wins = np.ones(arms)
        self.losses = np.ones(arms)

    def choose(self, rng):
        return int(np.argmax(rng.beta(self.wins, self.losses)))

    def update(self, arm, reward):
        if reward:
            self.wins[arm] += 1
        else:
            self.losses[arm] += 1


def sample(rng, rounds=200):
    payout = [0.3, 0.45, 0.5, 0.6]
    agent = ThompsonAgent(len(payout))
    regret = 0.0
    for _ in range(rounds):
        arm = agent.choose(rng)
        agent.update(arm, rng.random() < payout[arm])
        regret += max(payout) - payout[arm]
    return regret
