"""Figures as Markdown tables, which can be pasted into the docs, and as JSON."""

import dataclasses
import json
import os
import platform
import subprocess

import psutil


def number(value):
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.1f}"


def print_table(title, figures):
    rows = [["measure", "case", "takeback", "beside it (its ratio to ours)", "target"]]
    for figure in figures:
        others = [
            f"{name}: {number(value)}" + (f" ({value / figure.ours:.2f}x)" if figure.ours else "")
            for name, value in figure.others.items()
        ]
        target = f"{figure.target}: {'met' if figure.met else 'MISSED'}" if figure.target else ""
        rows.append(
            [figure.measure, figure.case, f"{number(figure.ours)} {figure.unit}", "; ".join(others), target]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows)
    print(f"\n## {title}\n", *(f"| {line} |" for line in lines), "", sep="\n", flush=True)


def write_json(path, results, rounds):
    machine = {
        "system": platform.platform(),
        "cores": os.cpu_count(),
        "memoryGiB": round(psutil.virtual_memory().total / 2**30),
        "load": psutil.getloadavg()[0],
        "python": platform.python_version(),
        "git": subprocess.check_output(["git", "--version"], text=True).split()[2],
    }
    suites = {name: [dataclasses.asdict(figure) for figure in figures] for name, figures in results.items()}
    path.write_text(json.dumps({"machine": machine, "rounds": rounds, "suites": suites}, indent=2) + "\n")
