"""The core suite as an SVG: a column for each size, and in it a group of bars for each measure."""

from html import escape

from tests.benchmarks.engines import OpenCode, TunedGit
from tests.benchmarks.figures import OURS
from tests.benchmarks.report import number

COLOURS = {OURS: "#3964fe", TunedGit.name: "#8b949e", OpenCode.name: "#d29922"}
LABELS, COLUMN, LONGEST_BAR, BAR, GROUP, TOP = 200, 230, 160, 14, 58, 76


def text(x, y, content, attributes=""):
    return f'<text x="{x:.0f}" y="{y}" {attributes}>{escape(content)}</text>'


def bar(x, y, width, name):
    size = f'width="{max(width, 1):.1f}" height="{BAR - 3}"'
    return f'<rect x="{x}" y="{y}" {size} rx="2" fill="{COLOURS[name]}"/>'


def draw(figures):
    cases = list(dict.fromkeys(figure.case for figure in figures))
    measures = list(dict.fromkeys(figure.measure for figure in figures))
    width, height = max(LABELS + COLUMN * len(cases), 620), TOP + GROUP * len(measures) + 24
    shapes = [text(16, height - 14, "Median milliseconds; shorter is better. Each group has its own scale.")]
    for index, name in enumerate(COLOURS):
        x = LABELS + 120 * index
        shapes += [bar(x, 18, BAR, name), text(x + BAR + 6, 28, name)]
    shapes += [text(LABELS + COLUMN * i, TOP - 14, case, 'font-weight="600"') for i, case in enumerate(cases)]
    shapes += [text(16, TOP + GROUP * i + BAR + 10, measure) for i, measure in enumerate(measures)]
    for figure in figures:
        x, top = LABELS + COLUMN * cases.index(figure.case), TOP + GROUP * measures.index(figure.measure)
        values = {OURS: figure.ours, **figure.others}
        for index, name in enumerate(COLOURS):
            y, length = top + BAR * index, LONGEST_BAR * values[name] / max(values.values())
            shapes += [bar(x, y, length, name), text(x + length + 6, y + 10, number(values[name]))]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">',
            "<title>Time of each step beside tuned git and OpenCode's way</title>",
            '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
