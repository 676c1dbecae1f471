#!/usr/bin/env python3
"""Compares simt-sim with the measured corpus: each case, worst first, and then in sum."""
import argparse
import os
import re
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from corpus import Case, run_set

SETS = ["micro", "micro:h200", "waits", "apps"]
DRAM_NOISE = 1000  # sectors; below this the counter mostly shows code and constants
BLOCK_SIZE = re.compile(r"-b\d+(x\d+)?$")


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.0f}%"


def print_case(case: Case) -> None:
    ours, card = case.simulated, case.measured
    print(f"{case.name:36}{ours.cycles:10.0f}{card.cycles:10.0f}{case.error:+8.1%}", end="")
    if not card.stalls:
        print()
        return
    top = max(card.stalls, key=lambda name: card.stalls[name])
    print(f"{percent(ours.l1_hit_rate):>6}{percent(card.l1_hit_rate):>5}"
          f"{ours.dram_reads:10.0f}{card.dram_reads:10.0f}{percent(case.stall_overlap):>8}"
          f"  {top} {percent(ours.stalls.get(top, 0))} {percent(card.stalls[top])}")


def block_size_losses(cases: list[Case]) -> dict[str, float]:
    """For each family, what taking the simulator's fastest block size loses on the card."""
    families = defaultdict(list)
    for case in cases:
        if BLOCK_SIZE.search(case.name):
            families[BLOCK_SIZE.sub("", case.name)].append(case)
    return {name: min(members, key=lambda case: case.simulated.cycles).measured.cycles
            / min(case.measured.cycles for case in members) - 1
            for name, members in families.items() if len(members) > 1}


def print_summary(title: str, cases: list[Case]) -> None:
    errors = [abs(case.error) for case in cases]
    print(f"{title}: {len(cases)} cases. Cycle error: mean {statistics.mean(errors):.2%}, median "
          f"{statistics.median(errors):.2%}, worst {max(errors):.1%}; "
          f"{sum(error <= 0.1 for error in errors)} within 10%; "
          f"{sum(case.has_cards_outputs for case in cases)} with the card's outputs bit for bit")
    hits = [abs((case.simulated.l1_hit_rate or 0) - case.measured.l1_hit_rate)
            for case in cases if case.measured.l1_hit_rate is not None]
    reads = [abs(case.simulated.dram_reads / case.measured.dram_reads - 1)
             for case in cases if case.measured.dram_reads > DRAM_NOISE]
    if hits and reads:
        print(f"  L1 hit rate off by {100 * statistics.mean(hits):.1f} points, DRAM reads by "
              f"{statistics.mean(reads):.1%}; stall shares overlap by "
              f"{statistics.mean(case.stall_overlap for case in cases):.1%}")
    if losses := block_size_losses(cases):
        worst = max(losses, key=lambda name: losses[name])
        print(f"  Best block size, in {len(losses)} families: at worst {losses[worst]:.1%} slower "
              f"than the card's best ({worst})")


def plot(path: Path, results: dict[str, list[Case]]) -> None:
    series = ", ".join(f"'-' with points pointtype 7 pointsize 0.5 title '{title}'" for title in results)
    script = ["set terminal svg size 640,600 font 'sans,13' background 'white'",
              "set logscale xy; set size square; set grid; set key top left",
              "set xrange [4e3:1e6]; set yrange [4e3:1e6]",
              "set xlabel 'Measured cycles'; set ylabel 'Simulated cycles'",
              "plot 1.1 * x dashtype 2 linecolor 'gray' title '10% error', "
              f"0.9 * x dashtype 2 linecolor 'gray' notitle, {series}"]
    for cases in results.values():
        script += [f"{case.measured.cycles} {case.simulated.cycles}" for case in cases] + ["e"]
    picture = subprocess.run(["gnuplot"], input="\n".join(script).encode(), check=True,
                             stdout=subprocess.PIPE).stdout
    path.write_bytes(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator")
    parser.add_argument("sets", nargs="*", default=SETS, help="folders of the corpus, as NAME or NAME:GPU")
    parser.add_argument("--cases", default="", help="only names that match this regular expression")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--plot", type=Path, metavar="SVG")
    parser.add_argument("--limit", type=float, metavar="PERCENT", help="fail if the mean error is higher")
    parser.add_argument("--exact", action="store_true", help="fail if any output differs from the card's")
    options = parser.parse_intermixed_args()

    results = {}
    for title in options.sets:
        name, _, gpu = title.partition(":")
        command = [options.simulator, "--config", gpu or "h100", *(f"--set={text}" for text in options.set)]
        if cases := run_set(command, name, gpu or "h100", options.cases, options.jobs):
            results[title] = cases
            print(f"{title:36}{'cycles':>10}{'card':>10}{'error':>8}{'L1':>6}{'card':>5}{'DRAM':>10}"
                  f"{'card':>10}{'stalls':>8}  the card's top stall: ours, card")
            for case in sorted(cases, key=lambda case: -abs(case.error)):
                print_case(case)
            print(flush=True)
    for title, cases in results.items():
        print_summary(title, cases)
    if options.plot:
        plot(options.plot, results)
    wrong = [case.name for cases in results.values() for case in cases if not case.has_cards_outputs]
    if options.exact and wrong:
        parser.exit(1, f"These differ from the card's outputs: {', '.join(wrong)}\n")
    if options.limit is not None:
        mean = 100 * statistics.mean(abs(case.error) for cases in results.values() for case in cases)
        if mean > options.limit:
            parser.exit(1, f"The mean error is {mean:.2f}%, above the limit of {options.limit}%\n")


if __name__ == "__main__":
    main()
