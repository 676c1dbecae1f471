#!/usr/bin/env python3
"""Runs simt-sim and Accel-Sim on the same exported H100 applications, with one thread each.

Accel-Sim takes minutes for each, so its results are kept in a file, and a run that is given no
Accel-Sim uses those.
"""

import argparse
import csv
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

from timing import APPLICATIONS, SOURCE, fastest, launch_file, measure

Row = dict[str, str]
COLUMNS = ["case", "warp_instructions", "cpu_seconds", "peak_mb", "cycles"]


def read_rows(path: pathlib.Path) -> dict[str, Row]:
    with path.open(newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def write_rows(path: pathlib.Path, rows: dict[str, Row]) -> None:
    with path.with_suffix(".new").open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows.values())
    path.with_suffix(".new").replace(path)


def run_accel_sim(root: pathlib.Path, case: str, trace: pathlib.Path) -> Row:
    configs = "configs/tested-cfgs/SM90_H100"
    os.environ["LD_LIBRARY_PATH"] = ":".join(map(str, root.glob("gpgpu-sim/lib/*/*/release")))
    timing = measure(
        root / "bin/release/accel-sim.out",
        *["-trace", trace / "kernelslist.g"],
        *["-config", root / "gpgpu-sim" / configs / "gpgpusim.config"],
        *["-config", root / configs / "trace.config"],
        *["-config", SOURCE / "tests/bench/accel-sim.config"],
        folder=trace,
    )
    instructions = re.findall(r"gpgpu_n_tot_w_icount = (\d+)", timing.output)[-1]
    cycles = re.findall(r"gpu_tot_sim_cycle = (\d+)", timing.output)[-1]
    return dict(zip(COLUMNS, [case, instructions, f"{timing.cpu:.1f}", f"{timing.peak_mb:.0f}", cycles]))


def compare(program: str, trace: pathlib.Path, peer: Row, real_cycles: float) -> list[float]:
    ours = fastest(program, "--config=h100", "--threads=1", "--json", trace)
    if ours.instructions() != int(peer["warp_instructions"]):
        sys.exit(f"{peer['case']}: Accel-Sim ran another trace; give --accel-sim to run it again")
    seconds = float(peer["cpu_seconds"])
    return [
        *[ours.instructions(), seconds, ours.cpu, seconds / ours.cpu],
        *[float(peer["peak_mb"]), ours.peak_mb],
        100 * (float(peer["cycles"]) / real_cycles - 1),
        100 * (json.loads(ours.output)["cycles"] / real_cycles - 1),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the simt-sim to time")
    parser.add_argument("cases", nargs="*", help="applications; by default those in the file")
    parser.add_argument("--accel-sim", type=pathlib.Path, help="a built gpu-simulator folder")
    parser.add_argument("--file", type=pathlib.Path, default=SOURCE / "tests/bench/accel-sim.csv")
    arguments = parser.parse_intermixed_args()
    peers = read_rows(arguments.file) if arguments.file.exists() else {}
    hardware = read_rows(APPLICATIONS / "h100/counters.csv")

    print("| Application | Warp instructions | Accel-Sim s | Our s | Ratio ", end="")
    print("| Accel-Sim MB | Our MB | Accel-Sim error | Our error |\n|---|" + 8 * "--:|")
    row_format = "| {} | {:,} | {:.0f} | {:.2f} | {:.0f} | {:.0f} | {:.0f} | {:+.1f}% | {:+.1f}% |"
    rows = []
    for case in arguments.cases or list(peers):
        if case not in (hardware if arguments.accel_sim else peers):
            parser.error(f"{case} is no application, or has no result yet and needs --accel-sim")
        with tempfile.TemporaryDirectory() as folder:
            trace = pathlib.Path(folder)
            subprocess.run([arguments.program, "export", "-o", trace, launch_file(case)], check=True)
            if arguments.accel_sim:
                peers[case] = run_accel_sim(arguments.accel_sim.resolve(), case, trace)
                write_rows(arguments.file, peers)
            rows.append(compare(arguments.program, trace, peers[case], float(hardware[case]["cycles"])))
        print(row_format.format(case, *rows[-1]), flush=True)
    *_, ratios, _, _, peer_errors, our_errors = zip(*rows)
    peer_error, our_error = (statistics.mean(map(abs, each)) for each in (peer_errors, our_errors))
    print(f"| Mean | | | | {statistics.geometric_mean(ratios):.0f} | | ", end="")
    print(f"| {peer_error:.1f}% | {our_error:.1f}% |")


if __name__ == "__main__":
    main()
