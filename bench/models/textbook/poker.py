"""Games of chance: the odds of poker hands."""
from collections import Counter

DECK = [(rank, suit) for rank in range(2, 15) for suit in range(4)]


def sample(rng):
    hand = [DECK[i] for i in rng.choice(52, size=5, replace=False)]
    counts = sorted(Counter(rank for rank, _ in hand).values(), reverse=True)
    return {
        "pair": counts == [2, 1, 1, 1],
        "two_pair": counts == [2, 2, 1],
        "full_house": counts == [3, 2],
        "flush": len({suit for _, suit in hand}) == 1,
    }
