"""Mean wait of the first customers of an M/M/1 queue, by Lindley's recursion."""


def sample(rng, arrival_rate=0.8, service_rate=1.0, customers=100):
    wait = total = 0.0
    for _ in range(customers):
        total += wait
        service = rng.exponential(1.0 / service_rate)
        gap = rng.exponential(1.0 / arrival_rate)
        wait = max(0.0, wait + service - gap)
    return total / customers
