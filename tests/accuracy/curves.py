#!/usr/bin/env python3
"""Compares simt-sim with the public curves of RRZE-HPC/gpu-benches: latency against footprint, and
bandwidth against occupancy. The streaming kernels need nvcc."""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# The data files' names, and how each measured card differs from the shipped GPU with its chip.
CARDS = {
    "v100": ["--config=v100"],
    "a100_80": ["--config=a100"],
    "a40": ["--config=rtx3090", "--set=gpu.sms=84", "--set=gpu.clock=1740MHz", "--set=dram.bandwidth=696GB/s"],
    "l40": ["--config=rtx4090", "--set=gpu.sms=142", "--set=gpu.clock=2490MHz", "--set=l2.size=96MiB",
            "--set=l2.slices=96", "--set=dram.bandwidth=864GB/s"],
}
L2_MIB = {"v100": 6, "a100_80": 40, "a40": 6, "l40": 96}
STREAM_ARRAYS = {"init": 1, "read": 1, "scale": 2, "triad": 4}  # in the order of the data's columns
LARGEST_KIB = 300_000

Point = tuple[str, float, Callable[[], float]]  # a label, the measured figure, and ours


def simulate(command: list[str], *arguments: str | Path) -> Any:
    return json.loads(subprocess.run([*command, "--threads=1", "--json", *arguments], check=True,
                                     stdout=subprocess.PIPE).stdout)


def data_rows(path: Path) -> list[list[str]]:
    return [row for line in path.read_text().splitlines() if (row := line.split()) and row[0].isdigit()]


def latency(command: list[str], lines: int) -> float:
    """Cycles a step, once the first lap has warmed the caches."""
    steps = min(lines, 20_000)
    first, second = (simulate(command, f"--param=LINES={lines}", f"--param=STEPS={count}",
                              HERE / "chase.txt")["cycles"] for count in (lines, lines + steps))
    return (second - first) / steps


def bandwidth(command: list[str], card: str, kernel: str, block: int, blocks_per_sm: int, threads: int) -> float:
    """GB/s of a second launch, on arrays of its own, so that L2 is already full."""
    l2_bytes = L2_MIB[card] * 2**20
    count = max(threads * 40, l2_bytes // 8 // STREAM_ARRAYS[kernel]) // block * block
    buffers = {f"{name}{turn}": {"type": "f64", "count": count} for name in "abcd" for turn in (0, 1)}
    launches = [{"kernel": f"stream_{kernel}", "grid": [count // block], "block": [block],
                 "args": [*({"buffer": f"{name}{turn}"} for name in "abcd"), {"type": "i32", "value": count}]}
                for turn in (0, 1)]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump({"code": str(HERE / "stream.cu"), "buffers": buffers, "launches": launches}, file)
        file.flush()
        report = simulate(command, f"--set=gpu.blocks_per_sm_cap={blocks_per_sm}", file.name)
    seconds = report["kernels"][1]["active_cycles"] * report["microseconds"] / report["cycles"] / 1e6
    return 8 * count * STREAM_ARRAYS[kernel] / seconds / 1e9


def latency_points(command: list[str], path: Path) -> list[Point]:
    return [(f"{row[2]} KiB", float(row[4]), lambda row=row: latency(command, int(float(row[2]) * 8)))
            for row in data_rows(path)[::5] if float(row[2]) < LARGEST_KIB]


def bandwidth_points(command: list[str], path: Path) -> list[Point]:
    return [(f"{kernel} at {row[3]}", float(row[6 + column]),
             lambda row=row, kernel=kernel: bandwidth(command, path.stem, kernel, int(row[0]), int(row[2]), int(row[1])))
            for column, kernel in enumerate(STREAM_ARRAYS) for row in data_rows(path)[1::6]]


def compare(title: str, points: list[Point]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda point: point[2](), points))
    for (label, measured, _), simulated in zip(points, results):
        print(f"  {label:18}{simulated:8.0f}{measured:8.0f}{simulated / measured - 1:+8.1%}")
    error = statistics.mean(abs(simulated / point[1] - 1) for point, simulated in zip(points, results))
    print(f"{title}: mean error {error:.1%} over {len(points)} points", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator")
    parser.add_argument("data", type=Path, help="a checkout of gpu-benches")
    parser.add_argument("cards", nargs="*", default=list(CARDS))
    options = parser.parse_args()
    for card in options.cards:
        command = [options.simulator, *CARDS[card]]
        compare(f"{card} latency", latency_points(command, options.data / "gpu-latency" / f"{card}.txt"))
        compare(f"{card} bandwidth", bandwidth_points(command, options.data / "gpu-stream" / f"{card}.txt"))


if __name__ == "__main__":
    main()
