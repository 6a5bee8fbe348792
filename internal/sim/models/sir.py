"""The final size and duration of an SIR epidemic, simulated event by event."""


def sample(rng, population=200, beta=1.5, gamma=1.0, initial=1):
    """beta is each case's rate of contacts, and gamma its rate of recovery."""
    susceptible, infectious = population - initial, initial
    clock = 0.0
    while infectious > 0:
        infections = beta / population * susceptible * infectious
        events = infections + gamma * infectious
        clock += rng.exponential() / events
        if rng.random() * events < infections:
            susceptible -= 1
            infectious += 1
        else:
            infectious -= 1
    return {"final_size": population - susceptible, "duration": clock}
