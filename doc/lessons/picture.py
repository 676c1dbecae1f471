"""Turns the coloured output of `simt-sim timeline` into SVG."""

import html
import re

CELL_WIDTH, CELL_HEIGHT, MARGIN = 10, 20, 10
ESCAPE = re.compile(r"\033\[(?:0|38;5;16;48;5;(\d+))m")


def colour_of(index: int) -> str:
    """One of the 6 x 6 x 6 colours that a terminal numbers from 16."""
    levels = ((index - 16) // place % 6 for place in (36, 6, 1))
    return "#" + "".join(f"{level and 55 + 40 * level:02x}" for level in levels)


def elements_of(line: str, y: int) -> list[str]:
    """The line's coloured cells, then its text stretched to the grid, whatever the font."""
    pieces = ESCAPE.split(line)
    elements = []
    x = MARGIN
    for colour, text in zip([None, *pieces[1::2]], pieces[::2]):
        width = len(text) * CELL_WIDTH
        if colour:
            outline = f"M{x} {y}h{width}v{CELL_HEIGHT - 1}H{x}"
            elements.append(f'<path d="{outline}" fill="{colour_of(int(colour))}"/>')
        x += width
    plain = html.escape(ESCAPE.sub("", line)).replace(" ", "\N{NO-BREAK SPACE}")
    if plain:
        elements.append(f'<text x="{MARGIN}" y="{y + 15}" textLength="{x - MARGIN}">{plain}</text>')
    return elements


def svg_of_terminal(output: str) -> str:
    lines = output.splitlines()
    width = max(len(ESCAPE.sub("", line)) for line in lines) * CELL_WIDTH + 2 * MARGIN
    height = len(lines) * CELL_HEIGHT + 2 * MARGIN
    rows = ("".join(elements_of(line, MARGIN + i * CELL_HEIGHT)) for i, line in enumerate(lines))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="16">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *filter(None, rows),
            "</svg>\n",
        ]
    )
