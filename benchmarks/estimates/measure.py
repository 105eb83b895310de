#!/usr/bin/env python3
"""measure.py WARPGLASS: writes each set's traffic.json, from Nsight Compute and from Warpglass's timer. It needs a GPU."""
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LINES = "32,64,128,256,512,1024"
PLANES = "4x8,8x8,16x4,16x16,32x1,32x8,8x32,128x1,32x32"
# By program: the launches to sweep, and their blocks.
SWEEPS = {
    "tuning/programs/memory.cu": {1: LINES, 2: PLANES, 3: PLANES},
    "tuning/programs/work.cu": {1: PLANES, 2: LINES},
    "held_out/programs/mixed.cu": {1: PLANES, 2: PLANES, 3: LINES, 4: LINES, 5: PLANES},
}
FLOAT_OPERATIONS = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum"
# Each figure is a sum of metrics, with their weights.
FIGURES = {
    "l1_sectors": {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": 1},
    "l2_read_sectors": {"lts__t_sectors_srcunit_tex_op_read.sum": 1},
    "l2_write_sectors": {"lts__t_sectors_srcunit_tex_op_write.sum": 1},
    "dram_read_bytes": {"dram__bytes_read.sum": 1},
    "instructions": {"smsp__inst_executed.sum": 1},
    "fp32_flops": {FLOAT_OPERATIONS.format(name): weight for name, weight in (("fadd", 1), ("fmul", 1), ("ffma", 2))},
    "fp64_flops": {FLOAT_OPERATIONS.format(name): weight for name, weight in (("dadd", 1), ("dmul", 1), ("dfma", 2))},
}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def counters_of(program: Path) -> list[dict[str, int]]:
    metrics = ",".join(name for parts in FIGURES.values() for name in parts)
    with tempfile.TemporaryDirectory() as folder:
        output_of("nvcc", "-std=c++17", "-arch=native", "-lineinfo", str(program), "-o", f"{folder}/program")
        table = output_of("ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--page", "raw",
                          "--print-units", "base", "--metrics", metrics, f"{folder}/program")
    # The first row has the units.
    rows = list(csv.DictReader(line for line in table.splitlines() if line.startswith('"')))[1:]
    return [{figure: sum(weight * round(float(row[name].replace(",", ""))) for name, weight in parts.items())
             for figure, parts in FIGURES.items()} for row in rows]


def measure(warpglass: str, program: Path, sweeps: dict[int, str]) -> dict[str, Any]:
    def ask(*words: str) -> Any:
        return json.loads(output_of(warpglass, words[0], str(program), "--engine", "gpu", "--json", "-", *words[1:]))

    report = ask("report")
    launches = [{"kernel": launch["kernel"], "time_us": round(launch["time_us"], 1), **counters}
                for launch, counters in zip(report["launches"], counters_of(program), strict=True)]
    swept = []
    for launch, blocks in sweeps.items():
        shapes = ask("sweep", "--launch", str(launch), "--blocks", blocks)["shapes"]
        times = {block: round(shape["time_us"], 1) for block, shape in zip(blocks.split(","), shapes, strict=True)}
        swept.append({"launch": launch, "time_us": times})
    return {"gpu": report["device"]["name"], "arguments": [], "launches": launches, "sweeps": swept}


def main() -> None:
    sets: dict[Path, dict[str, Any]] = {}
    for name, sweeps in SWEEPS.items():
        program = Path(__file__).parent / name
        sets.setdefault(program.parent.parent, {})[program.name] = measure(sys.argv[1], program, sweeps)
    for folder, programs in sets.items():
        (folder / "traffic.json").write_text(json.dumps(programs, indent=1) + "\n")


if __name__ == "__main__":
    main()
