#!/usr/bin/env python3
"""compare.py WARPGLASS ENGINE SET [PLOT.svg]: holds the model against the set's traffic.json, and plots the times."""
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

# Shorter times are mostly the launch's own.
SHORTEST_US = 10
# DRAM also serves a launch's instructions and constants.
SLACK = {"l2_read_sectors": 0, "l2_write_sectors": 0, "dram_read_bytes": 8192, "fp32_flops": 0, "fp64_flops": 0}


def plot(times: list[tuple[float, float]]) -> str:
    """Both axes go from 10 us to 10 ms."""
    def along(us: float) -> float:
        return 140 * (math.log10(us) - 1)

    parts = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="-90 -440 550 500" font-family="sans-serif" font-size="15">',
             '<rect x="-90" y="-440" width="550" height="500" fill="white"/>',
             '<path d="M0 -420V0H420M0 0L420 -420" fill="none" stroke="gray"/>',
             '<text x="210" y="48" text-anchor="middle">measured</text>',
             '<text transform="rotate(-90)" x="210" y="-70" text-anchor="middle">estimated</text>']
    for us, label in ((10, "10 µs"), (100, "100 µs"), (1000, "1 ms"), (10000, "10 ms")):
        parts.append(f'<text x="{along(us):.0f}" y="22" text-anchor="middle">{label}</text>')
        parts.append(f'<text x="-8" y="{5 - along(us):.0f}" text-anchor="end">{label}</text>')
    parts += [f'<circle cx="{along(measured):.1f}" cy="{-along(estimated):.1f}" r="4" fill="#0072b2" opacity="0.6"/>'
              for measured, estimated in times]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    warpglass, engine, folder = sys.argv[1], sys.argv[2], Path(__file__).parent / sys.argv[3]
    close: list[bool] = []
    picks: list[bool] = []
    times: list[tuple[float, float]] = []

    def ask(verb: str, name: str, *options: str) -> Any:
        command = [warpglass, verb, str(folder / "programs" / name), "--engine", engine, "--json", "-", *options]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    for name, truth in json.loads((folder / "traffic.json").read_text()).items():
        for measured, launch in zip(truth["launches"], ask("report", name)["launches"], strict=True):
            for key, slack in SLACK.items():
                # That both are 0 says little.
                if measured[key] == 0 and launch["traffic"][key] == 0:
                    continue
                close.append(abs(launch["traffic"][key] - measured[key]) <= 0.15 * measured[key] + slack)
                if not close[-1]:
                    print(f"{launch['kernel']}: {key} is {measured[key]}, and modelled as {launch['traffic'][key]}")
            if measured["time_us"] >= SHORTEST_US:
                times.append((measured["time_us"], launch["estimate"]["time_us"]))
                print(f"{launch['kernel']}: {times[-1][0]} us, estimated as {times[-1][1]}")
        for sweep in truth["sweeps"]:
            shapes = ask("sweep", name, "--launch", str(sweep["launch"]), "--blocks", ",".join(sweep["time_us"]))["shapes"]
            pairs = [(us, shape["estimate"]["time_us"]) for us, shape in zip(sweep["time_us"].values(), shapes, strict=True)]
            _, chosen_us = min((estimated, us) for us, estimated in pairs)
            picks.append(chosen_us <= 1.25 * min(pairs)[0])
            times += pairs
    errors = [abs(estimated / measured - 1) for measured, estimated in times]
    print(f"figures within 15%: {sum(close)} of {len(close)}; error of {len(times)} times: mean {statistics.mean(errors):.0%}, "
          f"worst {max(errors):.0%}; first choice within a quarter of the best: {sum(picks)} of {len(picks)}")
    if len(sys.argv) == 5:
        Path(sys.argv[4]).write_text(plot(times), encoding="utf-8")


if __name__ == "__main__":
    main()
