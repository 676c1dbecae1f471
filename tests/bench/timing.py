"""Runs a command and measures it."""

import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

SOURCE = pathlib.Path(__file__).resolve().parents[2]
APPLICATIONS = SOURCE / "traces/hardware/apps"
Word = str | pathlib.Path


@dataclasses.dataclass
class Timing:
    user: float  # seconds
    system: float
    wall: float
    peak_mb: float
    output: str

    @property
    def cpu(self) -> float:
        return self.user + self.system

    def instructions(self) -> int:
        """Of a run with --json."""
        return sum(kernel["warp_instructions"] for kernel in json.loads(self.output)["kernels"])


def measure(*command: Word, folder: pathlib.Path | None = None) -> Timing:
    """GNU time gives the peak memory: a child of Python would report Python's as its least."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        process = subprocess.Popen(timed, stdout=output, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if process.returncode != 0:
            sys.exit(f"{output.read()[-2000:]}\nfailed: {' '.join(map(str, command))}")
        return Timing(usage.ru_utime, usage.ru_stime, wall, int(peak.read()) / 1024, output.read())


def fastest(*command: Word) -> Timing:
    """The best of up to five runs, as many as fit in half a second."""
    timings = [measure(*command)]
    while len(timings) < 5 and sum(timing.cpu for timing in timings) < 0.5:
        timings.append(measure(*command))
    return min(timings, key=lambda timing: timing.cpu)


def launch_file(name: str) -> pathlib.Path:
    return APPLICATIONS / "launches" / f"{name}.yaml"
