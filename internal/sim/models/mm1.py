"""The wait at an M/M/1 queue that starts empty: of the last customer, and the mean over all."""


def sample(rng, arrival_rate=0.8, service_rate=1.0, customers=100):
    """A wait does not include the customer's own service."""
    assert customers > 0, "there must be a customer"
    wait = total = 0.0
    for _ in range(customers - 1):
        wait = max(wait + rng.exponential(1 / service_rate) - rng.exponential(1 / arrival_rate), 0.0)
        total += wait
    return {"last_wait": wait, "mean_wait": total / customers}
