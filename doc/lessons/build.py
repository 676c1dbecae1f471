#!/usr/bin/env python3
"""Runs the commands in the lessons, and brings their output and pictures up to date.

In a page, a `console` block is a command after "$ " and its output. An `sh` block followed by an
image is a timeline command and its picture. After those, `<!-- slider NAME FIRST LAST -->` lets the
site's reader vary a parameter of the command.
"""

import argparse
import html
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

from picture import svg_of_terminal

LESSONS = Path(__file__).resolve().parent
ROOT = LESSONS.parent.parent

CONSOLE = re.compile(r"(```console\n\$ (?P<command>(?:.*\\\n)*.*)\n)(?s:.*?)```")
PICTURE = re.compile(
    r"```sh\n(?P<command>(?:.*\\\n)*.*)\n```\n\n!\[(?P<caption>.*)\]\((?P<name>[\w-]+)\.svg\)"
    r"(?:\n<!-- slider (?P<parameter>\w+) (?P<first>\d+) (?P<last>\d+) -->)?"
)
TRACE_LINK = re.compile(r"\]\(\.\./\.\./(traces/lessons/([\w.-]+))\)")


def words_of(command: str) -> list[str]:
    """The arguments of a simt-sim command."""
    return shlex.split(command.replace("\\\n", " "))[1:]


def simulate(program: Path, arguments: list[str]) -> str:
    """What the command prints. A refused launch (status 3) is a lesson too."""
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [program, *arguments],
            cwd=ROOT,
            env={**os.environ, "COLUMNS": "80", "XDG_CACHE_HOME": cache},
            encoding="utf-8",
            capture_output=True,
            check=False,
        )
    if done.returncode not in (0, 3):
        sys.exit(f"simt-sim {shlex.join(arguments)}: {done.stderr}")
    return done.stdout + done.stderr


def picture_of(program: Path, arguments: list[str]) -> str:
    return svg_of_terminal(simulate(program, [*arguments, "--color", "always"]))


def generate(program: Path) -> dict[str, str]:
    """The text that each page and picture should have."""
    files = {}
    for page in sorted(LESSONS.glob("*.md")):
        files[page.name] = CONSOLE.sub(
            lambda block: f"{block[1]}{simulate(program, words_of(block['command']))}```",
            page.read_text(encoding="utf-8"),
        )
        for picture in PICTURE.finditer(files[page.name]):
            files[f"{picture['name']}.svg"] = picture_of(program, words_of(picture["command"]))
    return files


def figure_for(program: Path, picture: re.Match[str], site: Path) -> str:
    """Writes a picture's interactive page and its slider's pictures; returns its Markdown."""
    name, parameter = picture["name"], picture["parameter"]
    command = picture["command"].replace("\\\n", " ")
    run = re.sub(r" timeline| --instructions| --(sub-core|width|cycles) \S+", "", command)
    simulate(program, [*words_of(run), "--html", str(site / f"{name}-run.html")])
    slider = ""
    if parameter:
        setting = re.compile(rf"\b{parameter}=(\d+)")
        for value in range(int(picture["first"]), int(picture["last"]) + 1):
            varied = words_of(setting.sub(f"{parameter}={value}", command))
            (site / f"{name}-{value}.svg").write_text(picture_of(program, varied), encoding="utf-8")
        initial = setting.findall(command)[0]
        slider = (
            f'<label>Drag to change {parameter}: <input type="range" data-picture="{name}" '
            f'min="{picture["first"]}" max="{picture["last"]}" value="{initial}"> '
            f"<output>{initial}</output></label>"
        )
    return (
        f"```sh\n{picture['command']}\n```\n\n<figure>{slider}"
        f'<img src="{name}.svg" alt="{html.escape(picture["caption"])}">'
        f'<figcaption>{html.escape(picture["caption"])}. '
        f'<a href="{name}-run.html">Explore this run</a></figcaption></figure>'
    )


def site_name(page: str) -> str:
    return "index.html" if page == "README.md" else page.replace(".md", ".html")


def write_site(program: Path, files: dict[str, str], site: Path) -> None:
    site.mkdir(parents=True, exist_ok=True)
    template = Template((LESSONS / "site.html").read_text(encoding="utf-8"))
    pages = sorted((name for name in files if name.endswith(".md")), key=lambda n: n[0].isdigit())
    for name in files.keys() - pages:
        (site / name).write_text(files[name], encoding="utf-8")
    for page, following in zip(pages, [*pages[1:], pages[0]]):
        text = PICTURE.sub(lambda picture: figure_for(program, picture, site), files[page])
        for path, trace in TRACE_LINK.findall(text):
            (site / trace).write_bytes((ROOT / path).read_bytes())
        text = TRACE_LINK.sub(r"](\2)", text)
        text = re.sub(r"\]\(([\w-]+\.md)\)", lambda link: f"]({site_name(link[1])})", text)
        body = subprocess.check_output(
            ["cmark-gfm", "--unsafe", "--extension", "table"], input=text, encoding="utf-8"
        )
        title = html.escape(text.partition("\n")[0].lstrip("# "))
        filled = template.substitute(title=title, body=body, next=site_name(following))
        (site / site_name(page)).write_text(filled, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the simt-sim to run")
    parser.add_argument("--check", action="store_true", help="change nothing; fail if out of date")
    parser.add_argument("--site", type=Path, help="also write the static site to this folder")
    options = parser.parse_args()
    program = options.program.resolve()

    files = generate(program)
    for name, text in files.items():
        path = LESSONS / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if options.check:
            sys.exit(f"{path} is out of date: run `make lessons`, and read the difference")
        path.write_text(text, encoding="utf-8")
    if options.site:
        write_site(program, files, options.site.resolve())


if __name__ == "__main__":
    main()
