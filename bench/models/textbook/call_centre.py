"""Operations research: the mean wait in an M/G/c queue, with a heap of the times at which agents come free."""
import heapq


def sample(rng, agents=5, arrival_rate=4.0, calls=200):
    free_at = [0.0] * agents
    heapq.heapify(free_at)
    now = total_wait = 0.0
    for _ in range(calls):
        now += rng.exponential(1 / arrival_rate)
        start = max(now, heapq.heappop(free_at))
        total_wait += start - now
        heapq.heappush(free_at, start + rng.lognormal(-0.125, 0.5))
    return total_wait / calls
