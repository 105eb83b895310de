#!/usr/bin/env python3
"""measure_launches.py OUT.json PROGRAM.cu...: what an sm_90 GPU prints and Nsight Compute counts, without Warpglass."""
import csv
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SECONDS = 60
WAVEFRONTS = "memory_l1_wavefronts_shared"
IDEAL = "memory_l1_wavefronts_shared_ideal"
ACCESSES = {"global_load": "global_op_ld", "global_store": "global_op_st",
            "local_load": "local_op_ld", "local_store": "local_op_st"}
ATOMICS = ["global_op_atom", "global_op_red"]

Totals = dict[str, dict[str, int]]


def metric(unit: str, access: str) -> str:
    return f"l1tex__t_{unit}_pipe_lsu_mem_{access}.sum"


def totals_of(row: dict[str, str]) -> Totals:
    def read(name: str) -> int:
        return int(row[name].replace(",", ""))

    totals = {name: {unit: read(metric(unit, access)) for unit in ("requests", "sectors")}
              for name, access in ACCESSES.items()}
    totals["global_atomic"] = {"requests": sum(read(metric("requests", access)) for access in ATOMICS)}
    totals["shared"] = {"wavefronts": read(WAVEFRONTS), "conflicts": read(WAVEFRONTS) - read(IDEAL)}
    return totals


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=SECONDS).stdout


def build(source: Path, folder: Path) -> Path:
    program = folder / source.stem
    output_of("nvcc", "-std=c++17", "-gencode", "arch=compute_90a,code=sm_90a", "-lineinfo", "-w", source, "-lcuda",
              "-o", program)
    return program


def measure(program: Path) -> dict[str, object]:
    metrics = [WAVEFRONTS, IDEAL, *(metric("requests", access) for access in ATOMICS),
               *(metric(unit, access) for access in ACCESSES.values() for unit in ("requests", "sectors"))]
    log = program.with_suffix(".csv")
    printed = output_of(program)
    output_of("ncu", "--clock-control", "none", "--metrics", ",".join(metrics), "--csv", "--page", "raw",
              "--log-file", log, program)
    lines = [line for line in log.read_text().splitlines() if line.startswith('"')]
    # The row after the names has the units.
    rows = list(csv.DictReader(lines))[1:]
    return {"stdout": printed, "launches": [{"totals": totals_of(row)} for row in rows]}


def main() -> None:
    sources = [Path(name) for name in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda source: build(source, Path(folder)), sources))
        results = {source.name: measure(program) for source, program in zip(sources, programs)}
    entries = (f"{json.dumps(name)}: {json.dumps(result)}" for name, result in results.items())
    text = ",\n".join(entries).replace('{"totals"', '\n  {"totals"').replace(", \n", ",\n")
    Path(sys.argv[1]).write_text("{\n" + text + "\n}\n")


if __name__ == "__main__":
    main()
