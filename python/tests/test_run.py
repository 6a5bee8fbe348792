"""Running jobs: results, errors and Ctrl-C."""

import json
import math
import signal
import subprocess
import tempfile
import traceback
import unittest
from pathlib import Path

import helpers
import montemesh
import numpy as np
import pandas as pd

RATE = 0.05


def call(rng, strike=100.0, vol=0.2):
    price = 100 * math.exp(RATE - vol**2 / 2 + vol * rng.standard_normal())
    return math.exp(-RATE) * max(price - strike, 0)


def study(run):
    return run(call, 1000, strike=run(call, 1000))


class Results(unittest.TestCase):
    def test_the_bits_and_columns_of_the_command_line(self):
        sweep = {"strike": np.array([90, 100]), "RATE": [0.05]}
        result = montemesh.run(call, 1e5, seed=7, sweep=sweep, quantiles=[0.9])
        with tempfile.TemporaryDirectory() as folder:
            model, out = Path(folder, "call.py"), Path(folder, "rows.csv")
            model.write_text("import math\nRATE" + Path(__file__).read_text().split("\nRATE")[1].split("def study")[0])
            flags = f"--samples 1e5 --seed 7 --set strike=90,100 --set RATE=0.05 --quantiles 0.9 --json --out {out}"
            lines = subprocess.check_output([montemesh.binary(), "run", f"{model}:call", *flags.split()])
            written = pd.read_csv(out, float_precision="round_trip")
        self.assertEqual(result.digest, json.loads(lines.splitlines()[-1])["digest"])
        pd.testing.assert_frame_equal(pd.DataFrame(result.rows), written, check_dtype=False)
        row = result.row(strike=100)
        self.assertAlmostEqual(row["mean"], 10.4506, delta=4 * row["stderr"])  # Black and Scholes
        self.assertIn("mean ± standard error", repr(result))
        with self.assertRaisesRegex(LookupError, "2 rows match"):
            print(result.mean)

    def test_finished_work_is_reused_and_extended(self):
        first = montemesh.run(call, 4096, seed=8)
        self.assertEqual(montemesh.run(call, 4096, seed=8).raw["resumed"], 4096)
        self.assertEqual(montemesh.resume(first, 8192).digest, montemesh.run(call, 8192, seed=8, fresh=True).digest)

    def test_built_ins_and_studies(self):
        result = montemesh.run("european", 1e5, seed=1, params={"strike": 100})
        self.assertAlmostEqual(result.mean, 10.4506, delta=4 * result.stderr)
        self.assertEqual(montemesh.run(study, seed=1).samples, 1000)

    def test_stopping_short_warns(self):
        with self.assertWarnsRegex(montemesh.ResultWarning, "stopped short: imprecise"):
            self.assertTrue(montemesh.run(call, 1000, precision="0.001%").partial)

    def test_ctrl_c_keeps_the_estimate(self):
        def press(progress):
            if progress.samples:
                signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(montemesh.Interrupted) as caught:
            montemesh.run(call, 1e15, seed=9, threads=1, progress=press)
        result = caught.exception.result
        self.assertTrue(result.partial)
        self.assertAlmostEqual(result.mean, 10.4506, delta=5 * result.stderr)
        self.assertIn(f"montemesh.resume('{result.receipt}')", str(caught.exception))


class Errors(unittest.TestCase):
    def failure(self, function):
        try:
            montemesh.run(function, 1000, seed=1)
        except montemesh.ModelError as error:
            return error, traceback.extract_tb(error.__traceback__)[-1]
        self.fail("the model ran")

    def test_a_failing_sample_points_into_the_helper(self):
        error, frame = self.failure(lambda rng: helpers.root(rng.integers(10)))
        self.assertEqual((frame.filename, frame.name, frame.line), (helpers.__file__, "root", "return 1 / x"))
        self.assertEqual((error.file, error.line), (frame.filename, frame.lineno))
        self.assertRegex(str(error), f"^sample {error.sample}: ZeroDivisionError")

    def test_a_compile_error_points_at_its_line(self):
        def sample(rng):
            return [
                rng.random(),
                rng.standard_norml(),
            ]

        error, frame = self.failure(sample)
        self.assertEqual(frame.line, "rng.standard_norml(),")
        self.assertIn("did you mean standard_normal?", str(error))

    def test_bad_arguments(self):
        for arguments, message in [
            ({"samples": 1.5}, "samples: must be a whole number"),
            ({"smaples": 5}, "did you mean --samples"),
            ({"sweep": {"strike": 90}}, "a list of values for strike"),
            ({"sweep": {"strike": [None]}}, "strike cannot be None"),
            ({"params": {"strik": 90}}, "did you mean strike"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(montemesh.Error, message):
                montemesh.run(call, **arguments)
