# Lines of dashes part the models. Each is refused, at the line whose comment gives part of the message.
# A chunk that defines no sample is the body of one.
x = 1 +  ### syntax error: expected an expression
---
return sigma  ### name 'sigma' is not defined
---
strike = 1
return strik  ### did you mean strike?
---
return math.exp(1)  ### add 'import math'
---
import math
return math.sqr(2)  ### math.sqr does not exist or is not supported; did you mean sqrt?
---
return rng.nromal()  ### rng.nromal does not exist or is not supported; did you mean normal?
---
return rng.normal(mean=1)  ### unexpected keyword argument 'mean'
---
return rng.normal(0, 1, None, 2)  ### takes at most 3 positional arguments, not 4
---
return (lambda a, b: a)(1)  ### is missing the argument 'b'
---
return (lambda a: a)(1, a=2)  ### multiple values for argument 'a'
---
return rng._sampled  ### does not exist
---
import math
return math.fma  ### does not exist
---
import intrinsics  ### intrinsics is not supported
---
return [1]._items  ### does not exist
---
import sys  ### the module sys is not supported; a model can import

def sample(rng):
    return sys.maxsize
---
print(1)  ### montemesh replay
---
return len({[1], 2})  ### a list cannot be a key or be in a set
---
try:  ### 'try' statements are not supported
    return 1
except ValueError:
    return 2
---
with rng:  ### 'with' is supported only
    return 1
---
return 1j  ### the output value is a complex
---
return ~(rng.random() < 0.5)  ### use 'not'
---
return rng.random() is 1.0  ### use '=='
---
return rng.random() + "a"  ### unsupported operand type(s) for +: 'float' and 'str'
---
return range(2.5)  ### 'float' object cannot be interpreted as an integer
---
return len(3)  ### object of type 'int' has no len()
---
return (1, 2).sum()  ### tuple.sum does not exist
---
return f"{rng.random()}"  ### depends on draws cannot be turned into text
---
return "heads"  ### the output value is a str
---
return [0] * rng.integers(3)  ### the length of this list must not depend on draws
---
if rng.random() < 0.5:
    return 1
return 1, 2  ### every sample must return the same outputs
---
return {1: 0, "1": 0}  ### two keys
---
def sample(rng):  ### sample never returns a number
    rng.random()
---
def sample(rng, n=0):
    if n < 1:
        raise ValueError(f"n is {n}")  ### ValueError: n is 0
    return 1
---
def sample():  ### the first parameter of sample must be the random generator
    return 1
---
def sample(rng, n):  ### n has no default; give it one, or pass --set n=VALUE
    return n
---
def sample(rng):  ### must return its result
    yield 1
---
X = 1 / 0  ### ZeroDivisionError
def sample(rng): return 1
---
count = 0
def sample(rng):
    global count
    count += 1  ### a sample cannot change what the module made
    return count
---
seen = []
def sample(rng):
    seen.append(1)  ### a sample cannot change what the module made
    return 1
---
def sample(rng, seen=[0]):
    seen[0] += 1  ### a sample cannot change what the module made
    return 1
---
import numpy as np
GRID = np.zeros((3, 3))
def sample(rng):
    row = GRID[rng.integers(3)]
    row += 1  ### a sample cannot change what the module made
    return 1
---
import numpy as np
np.random.seed(1)  ### cannot seed
def sample(rng): return 1
---
import numpy as np
NOISE = np.random.normal()  ### only a sample can draw
def sample(rng): return NOISE
---
import numpy as np
return np.zeros(3, dtype="f4")  ### dtype must be float, int or bool
---
import numpy as np
return np.array([None])  ### an array can hold only numbers
---
def depth():
    return 1 + depth() if rng.random() < 0.5 else 0  ### must be written as a loop
return depth()
---
draws = (rng.random() for _ in range(3))
return sum(draws) + sum(draws)  ### a generator can be iterated only once
---
def adder(x):
    return lambda y: x + y
f = adder(1) if rng.random() < 0.5 else adder(2)  ### a closure cannot outlive
return f(1)
---
t = ()
while rng.random() < 0.5:  ### changes its type in every pass
    t += (1,)
return len(t)
---
return len((0,) * 2**30)  ### cannot have more than
---
return 2**2**40  ### a constant integer is too large
---
import numpy as np
def forever():
    while True:
        np.ones(100)
X = forever()  ### this never ends
def sample(rng): return 1
---
class Stack(list):  ### a class can have one base
    pass
def sample(rng): return len(Stack())
---
class Lazy:
    def __getattr__(self, name): return 0  ### a class cannot define __getattr__
def sample(rng): return Lazy().x
---
class Point:  ### must be defined at the top level
    pass
---
class Point:
    pass
def sample(rng):
    Point().x = 1  ### no method of model.Point sets x
---
class Counted:
    made = 0
def sample(rng):
    Counted.made += 1  ### a sample cannot change what the module made
---
return list._get([1], 9)  ### type._get does not exist
---
return getattr([1], "_items")  ### list._items does not exist
---
class Forged:
    def _get(self, i): return 1
    def __len__(self): return 1
def sample(rng):
    return list(Forged())  ### 'model.Forged' object is not iterable
---
import numpy as np
return np.sin(1j)  ### not supported for complex numbers
---
open("out.txt", "w")  ### a model cannot write a file
---
n = 0
while True: n += 1  ### this loop takes too long for the top of the file
def sample(rng): return n
---
return rng.random((300, 300))  ### a model cannot have more than 65536 outputs
---
import numpy as np
return np.ones(3).astype(np.int8)  ### use int or float for a narrower one
---
from scipy import stats
return stats.norm.rvs(random_state=1)  ### cannot seed its draws
---
from scipy import stats
return stats.gamma(-1).rvs()  ### Domain error in arguments
---
from scipy import stats
return stats.mannwhitneyu(rng.random((4, 2)), rng.random((4, 2)))  ### only for one dimension
---
from scipy import special
return special.beta(-1, 2.5)  ### not supported for negative arguments
---
class Walk:
    def __iter__(self):
        return self
def sample(rng):
    for step in Walk():  ### let __iter__ yield the items
        return step
---
class Coin:
    def __bool__(self):
        return self
def sample(rng):
    return 1 if Coin() else 0  ### __bool__ should not return a model.Coin
---
class Loop:
    pass
Loop.__init__ = Loop
def sample(rng):
    return Loop()  ### RecursionError
---
deep = ()
for _ in range(20_000):
    deep = (deep,)
def sample(rng):
    return len(([deep] * 9)[rng.integers(9)])  ### RecursionError
---
wide = (1,)
for _ in range(45):
    wide = (wide, wide)
def sample(rng):
    return len(([wide] * 9)[rng.integers(9)])  ### compiling takes more than
