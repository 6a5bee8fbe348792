"""The package as a user gets it: built, installed in a fresh environment, and called from a notebook's kernel."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
from pathlib import Path

from jupyter_client.manager import KernelManager

MODEL = """\
import numpy as np
LOSSES = np.array([1.0, 2.0, 6.0])

class Book:
    def draw(self, rng): return rng.choice(LOSSES)

def sample(rng, cover=0.0):
    return 12 / (Book().draw(rng) - cover)
"""


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet", "--no-index", "--no-deps"], check=True)


class Notebook(unittest.TestCase):
    def install(self, folder):
        """Returns a new interpreter that has the package, with the program inside it."""
        source = shutil.copytree(Path(__file__).parents[1], folder / "source")
        (source / "montemesh/bin").mkdir()
        (source / "montemesh/bin/montemesh").write_text(f'#!/bin/sh\nexec "{shutil.which("montemesh")}" "$@"\n')
        (source / "montemesh/bin/montemesh").chmod(0o755)
        pip("wheel", "--no-build-isolation", "--wheel-dir", folder, source)
        venv.create(folder / "env", system_site_packages=True, symlinks=True)
        pip("--python", folder / "env/bin/python", "install", "--ignore-installed", *folder.glob("*.whl"))
        return str(folder / "env/bin/python")

    def test_a_function_from_a_cell(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        manager = KernelManager(transport="ipc", ip=str(folder / "kernel"))
        python = self.install(folder)
        home = {"MONTEMESH_HOME": os.environ["MONTEMESH_HOME"], "IPYTHONDIR": str(folder)}
        manager.format_kernel_cmd = lambda **_: [python, "-m", "ipykernel_launcher", "-f", manager.connection_file]
        manager.start_kernel(cwd=folder, env=home | {"PATH": ""}, stderr=subprocess.DEVNULL)
        self.addCleanup(manager.shutdown_kernel, now=True)
        client = manager.client()
        client.start_channels()
        self.addCleanup(client.stop_channels)
        client.wait_for_ready()

        def cell(text, on_output=lambda text: None):
            shown = []

            def show(message):
                content = message["content"]
                shown.append(content.get("text", "") + content.get("data", {}).get("text/plain", ""))
                shown.extend(content.get("traceback", []))
                on_output(shown[-1])

            client.execute_interactive(text, output_hook=show, stop_on_error=False)
            return "".join(shown)

        self.assertIn(str(folder / "env"), cell("%colors nocolor\nimport montemesh\nmontemesh.binary()"))
        cell(MODEL)
        # The mean of 12, 6 and 2.
        self.assertRegex(cell("montemesh.run(sample, samples=1e7, seed=1)"), r"value +6\.66\d+ ± 0\.0013")
        failure = cell("montemesh.run(sample, sweep={'cover': [0, 2]})")
        self.assertRegex(failure, r"--> 8 +return 12 / \(Book.*\s+ModelError: .*cover=2: ZeroDivision")

        presses = [manager.interrupt_kernel]
        endless = "montemesh.run(sample, samples=1e15, threads=1)"
        stopped = cell(endless, lambda text: "left" in text and presses and presses.pop()())
        self.assertRegex(stopped, r"(?s)Interrupted: Partial result.*value +\d.*montemesh\.resume\('baf")
