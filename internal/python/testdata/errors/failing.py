# Each model compiles, and some sample fails at the line whose comment gives part of the message.
n = rng.integers(2, 5)
for _ in range(100):
    n *= n  ### does not fit in 64 bits
return n
---
return (-(2**63) + rng.integers(2)) // -1  ### does not fit in 64 bits
---
return rng.integers(4) << 62  ### does not fit in 64 bits
---
return int(rng.random() * 1e30)  ### too large for a 64-bit integer
---
x = 2**60 + 1 if rng.random() < 0.5 else 0.5
return x % 2  ### past 2**53
---
return {"y": 1e308 * rng.integers(5)}  ### the output y is infinite or NaN
---
import math
def inner(x):
    return math.log(x)  ### math domain error
return inner(rng.normal())
---
x = rng.random()
assert x < 0.5, f"x is {x:.2f}, over {0.5}"  ### AssertionError: x is ?, over 0.5
return x
---
return rng.normal(0, rng.normal())  ### scale < 0
---
return rng.integers(rng.integers(2))  ### low >= high
---
return rng.choice(2, p=[0.5, rng.random()])  ### do not sum to 1
---
return rng.choice(3, rng.integers(5), replace=False).sum()  ### larger sample than population
---
x = rng.random()
while x > 0.5:  ### past 100000 steps
    pass
return x
---
total = 0.0
for _ in range(rng.integers(2) * 10**15):  ### past 100000 steps
    total += rng.random()
return total
---
import numpy as np
return np.zeros((rng.integers(2), 10**10)).sum()  ### MemoryError
---
return (rng.integers(3), {"a": 1}) < (rng.integers(3), {"a": 2})  ### '<' not supported between instances of 'dict'
