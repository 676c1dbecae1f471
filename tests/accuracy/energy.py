#!/usr/bin/env python3
"""Compares the board's power with the power.csv files of the corpus, and fits the energy settings."""
import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus import CORPUS

UNITS = "sm issue fp32 int fp16 fp64 sfu tensor shared l1 crossbar l2 l2_link dram".split()
# The sets to fit. Programs count most: microbenchmarks' values change more or less than theirs do.
WEIGHTS = {"apps": 1, "power": 0.5, "micro": 0.3}
FULL_CLOCK = "1980"  # below it, the card was holding its power down


def launch_twice(path: Path) -> str:
    """A plain launch file as a graph of two launches on the same buffers."""
    text = path.read_text()
    keys = dict(re.findall(r"^(\w+): (.*?)\s*(?:#.*)?$", text, re.MULTILINE))
    code = path.parent / keys.pop("code")
    buffers, args = [], []
    for position, arg in enumerate(re.findall(r"^  - \{(.*)\}", text, re.MULTILINE), 1):
        if "value" in arg:
            args.append(f"{{{arg}}}")
        else:
            buffers.append(f"b{position}: {{{arg}{f', seed: {position}' * ('random' in arg)}}}")
            args.append(f"b{position}")
    keys["args"] = f"[{', '.join(args)}]"
    launch = ", ".join(f"{key}: {value}" for key, value in keys.items())
    return (f"code: {json.dumps(str(code))}\nbuffers: {{{', '.join(buffers)}}}\n"
            f"launches: [{{repeat: 2, graph: true, launches: [{{{launch}}}]}}]\n")


@dataclass
class PowerCase:
    set: str
    name: str
    watts: float  # the card's
    idle: float  # that card's, in the same sitting
    microseconds: float
    simulated_microseconds: float
    joules: dict[str, float]  # by unit

    @property
    def simulated_watts(self) -> float:
        return sum(self.joules.values()) / self.simulated_microseconds * 1e6

    @property
    def error(self) -> float:
        return self.simulated_watts / self.watts - 1

    @property
    def energy_error(self) -> float:
        return sum(self.joules.values()) * 1e6 / (self.watts * self.microseconds) - 1

    @property
    def error_with_own_idle(self) -> float:
        setting = self.joules["idle"] / self.simulated_microseconds * 1e6
        return self.error + (self.idle - setting) / self.watts


def run_set(command: list[str], name: str, pattern: str, is_aside: bool, jobs: int) -> list[PowerCase]:
    def run(row: dict[str, str]) -> PowerCase:
        launch = next(CORPUS.glob(f"{name}/*/{row['case']}.yaml"))
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            print(launch_twice(launch), file=file, flush=True)
            output = subprocess.run([*command, "--threads", "1", "--json", file.name],
                                    check=True, stdout=subprocess.PIPE).stdout
        kernel: dict[str, Any] = json.loads(output)["kernels"][1]
        return PowerCase(name, row["case"], float(row["watts"]), float(idle["watts"]),
                    float(row["microseconds"]), kernel["microseconds"], kernel["energy"]["by_unit"])

    with (CORPUS / name / "h100" / "power.csv").open() as table:
        chosen = [row for row in csv.DictReader(table) if (row.get("set_aside") == "1") == is_aside]
    idle, *rows = chosen
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(run, [row for row in rows if row["sm_mhz"] == FULL_CLOCK
                                   and re.search(pattern, row["case"])]))


def dot(left: list[float], right: list[float]) -> float:
    return sum(a * b for a, b in zip(left, right))


def nonnegative_least_squares(rows: list[list[float]], targets: list[float]) -> list[float]:
    """By coordinate descent."""
    columns = [list(column) for column in zip(*rows)]
    products = [[dot(a, b) for b in columns] for a in columns]
    wanted = [dot(column, targets) for column in columns]
    solution = [0.0] * len(columns)
    for _ in range(2000):
        for i, row in enumerate(products):
            if row[i]:
                solution[i] = max(0, solution[i] + (wanted[i] - dot(row, solution)) / row[i])
    return solution


def fit(cases: list[PowerCase]) -> None:
    """The cases were run with 1 pJ for every event. Power above idle is fitted over the card's own
    times, so that errors in timing do not bend the costs. Reweighting makes the fit one of absolute
    errors, which cases on unusual data pull less."""
    rates = [[case.joules[unit] / case.microseconds * 1e6 for unit in UNITS] for case in cases]
    errors = [1.0] * len(cases)
    for _ in range(5):
        weights = [WEIGHTS[case.set] / case.watts / max(abs(error), 0.04) ** 0.5
                   for case, error in zip(cases, errors)]
        costs = nonnegative_least_squares(
            [[weight * rate for rate in row] for weight, row in zip(weights, rates)],
            [weight * (case.watts - case.idle) for weight, case in zip(weights, cases)])
        errors = [(case.idle + dot(row, costs)) / case.watts - 1 for case, row in zip(cases, rates)]
    for unit, cost in zip(UNITS, costs):
        print(f"  {unit}: {float(f'{cost:.3g}'):g} pJ")


def print_errors(title: str, cases: list[PowerCase]) -> None:
    errors = [abs(case.error) for case in cases]
    print(f"{title}: {len(cases)} cases. Power error: mean {statistics.mean(errors):.2%}, median "
          f"{statistics.median(errors):.2%}, worst {max(errors):.1%}; with the card's own idle power "
          f"{statistics.mean(abs(case.error_with_own_idle) for case in cases):.2%}. Energy error: "
          f"{statistics.mean(abs(case.energy_error) for case in cases):.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator")
    parser.add_argument("sets", nargs="*", help="folders of the corpus; by default, the cases set aside")
    parser.add_argument("--cases", default="", help="only names that match this regular expression")
    parser.add_argument("--fit", action="store_true", help="print the settings that fit best")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--limit", type=float, metavar="PERCENT", help="fail if the mean error is higher")
    options = parser.parse_intermixed_args()

    command = [options.simulator, "--config", "h100"]
    command += [f"--set=energy.{unit}=1" for unit in UNITS if options.fit]
    is_aside = not options.sets and not options.fit
    sets = ["apps"] if is_aside else options.sets or list(WEIGHTS)
    cases = [case for name in sets
             for case in run_set(command, name, options.cases, is_aside, options.jobs)]
    if options.fit:
        fit(cases)
        return
    print(f"{'':36}{'watts':>8}{'card':>8}{'error':>8}{'in time':>9}")
    for case in sorted(cases, key=lambda case: -abs(case.error)):
        print(f"{case.name:36}{case.simulated_watts:8.0f}{case.watts:8.0f}{case.error:+8.1%}"
              f"{case.simulated_microseconds / case.microseconds - 1:+9.1%}")
    for name in sorted({case.set for case in cases}):
        print_errors(name, [case for case in cases if case.set == name])
    print_errors("All", cases)
    time_errors = [abs(case.simulated_microseconds / case.microseconds - 1) for case in cases]
    print(f"Time error: {statistics.mean(time_errors):.2%}")
    if options.limit is not None and 100 * statistics.mean(abs(c.error) for c in cases) > options.limit:
        parser.exit(1, f"The mean error is above the limit of {options.limit}%\n")


if __name__ == "__main__":
    main()
