#!/usr/bin/env python3
"""make-manual.py CMARK_GFM OUTPUT PAGE...: joins the pages into one HTML file that needs no other."""

import base64
import re
import subprocess
import sys
from pathlib import Path

STYLE = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52em; margin: 0 auto 0 max(15em, 50% - 24em); padding: 1em; }
nav { position: fixed; top: 0; bottom: 0; left: 0; width: 12em; padding: 1em; overflow: auto; background: #8881; }
nav a { display: block; padding: .2em 0; text-decoration: none; }
section { margin-bottom: 5em; }
img { max-width: 100%; }
pre { padding: .7em; overflow: auto; background: #8882; border-radius: 6px; }
table { border-collapse: collapse; }
th, td { padding: .25em .6em; border: 1px solid #8885; text-align: left; vertical-align: top; }
"""


def convert(cmark: str, page: Path, names: set[str]) -> str:
    """A heading's id is the page's name and the anchor that the pages use for it."""

    def heading(match: re.Match[str]) -> str:
        anchor = re.sub(r"<.*?>|&\w+;|[^\w\- ]", "", match[2]).lower().replace(" ", "-")
        return f'<{match[1]} id="{page.stem}-{anchor}">{match[2]}<{match[3]}'

    def link(match: re.Match[str]) -> str:
        path, _, anchor = match[1].partition("#")
        name = Path(path).stem if path else page.stem
        if "://" in path:
            return match[0]
        return f'<a href="#{name}{anchor and "-" + anchor}">{match[2]}</a>' if name in names else match[2]

    def image(match: re.Match[str]) -> str:
        return 'src="data:image/png;base64,' + base64.b64encode((page.parent / match[1]).read_bytes()).decode() + '"'

    html = subprocess.run([cmark, "-e", "table", page], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    html = re.sub(r"<(h\d)>(.*?)<(/h\d>)", heading, html)
    html = re.sub(r'<a href="(.*?)">(.*?)</a>', link, html, flags=re.DOTALL)
    return f'<section id="{page.stem}">' + re.sub(r'src="(.*?)"', image, html) + "</section>"


def main() -> None:
    cmark, output, *paths = sys.argv[1:]
    pages = [Path(path) for path in paths]
    sections = [convert(cmark, page, {page.stem for page in pages}) for page in pages]
    titles = [re.findall(r"<h1 .*?>(.*?)</h1>", section)[0] for section in sections]
    links = "".join(f'<a href="#{page.stem}">{title}</a>' for page, title in zip(pages, titles))
    head = f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Kiln Manual</title><style>{STYLE}</style>'
    Path(output).write_text(f"{head}<nav>{links}</nav>{''.join(sections)}", encoding="utf-8")


main()
