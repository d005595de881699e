import argparse
import importlib
import pkgutil
import shutil
import tempfile
from pathlib import Path

import anyio

from tests.benchmarks import chart, report, suites
from tests.benchmarks.harness import Bench
from tests.support.model import ScriptedModel
from tests.support.runtimes import RELEASES

SUITES = {
    module.name: importlib.import_module(f"{suites.__name__}.{module.name}")
    for module in pkgutil.iter_modules(suites.__path__)
}


def title(name):
    return SUITES[name].__doc__.partition("\n")[0]


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def sizes(text):
    return [positive(size) for size in text.split(",")]


def parse_options():
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Times dsh-takeback from outside, on the real DSH, and checks each timed result.",
        epilog="suites:\n" + "\n".join(f"  {name:<10}{title(name)}" for name in SUITES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "suites", nargs="*", default=["core"], help="some of those below, or all (default: core)"
    )
    parser.add_argument("--sizes", type=sizes, help="files in a workspace (default: 300,8000,100000)")
    parser.add_argument("--rounds", type=positive, help="samples for each median (default: 7)")
    parser.add_argument(
        "--hosts", default=",".join(RELEASES), help="for the suite hosts (default: %(default)s)"
    )
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that the suites run")
    parser.add_argument(
        "--scratch", type=Path, help="a folder on the disk to measure (default: the temporary one)"
    )
    parser.add_argument("--json", type=Path, help="write the figures and the machine to this file")
    parser.add_argument("--svg", type=Path, help="draw the core suite in this file")
    options = parser.parse_args()
    options.suites = list(SUITES) if options.suites == ["all"] else options.suites
    options.hosts = options.hosts.split(",")
    if unknown := {*options.suites} - {*SUITES} | {*options.hosts} - {*RELEASES}:
        parser.error(f"unknown suite or host: {', '.join(sorted(unknown))}")
    if options.svg and "core" not in options.suites:
        parser.error("--svg needs the suite core")
    options.sizes = options.sizes or ([100] if options.quick else [300, 8_000, 100_000])
    options.rounds = options.rounds or (1 if options.quick else 7)
    return options


async def main(options):
    results = {}
    for name in options.suites:
        scratch = Path(tempfile.mkdtemp(prefix="dsh-takeback-bench-", dir=options.scratch)).resolve()
        try:
            async with ScriptedModel().serving() as model:
                bench = Bench(scratch, model, options.sizes, options.rounds, options.hosts, options.quick)
                await SUITES[name].run(bench)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        results[name] = bench.figures
        report.print_table(title(name), bench.figures)
        if options.json:
            report.write_json(options.json, results, options.rounds)
        if options.svg and name == "core":
            options.svg.write_text(chart.draw(bench.figures), encoding="utf-8")


anyio.run(main, parse_options())
