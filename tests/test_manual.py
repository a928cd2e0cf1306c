"""The manual, held to the tree and the product."""

import re
from pathlib import Path

import click

from service.app.cli import spillwire

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))}


def links_of(page):
    for target in re.findall(r"\]\(([^)\s:]+)\)", PAGES[page]):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def commands_of(group):
    for name, command in group.commands.items():
        below = commands_of(command) if isinstance(command, click.Group) else [""]
        yield from (f"{name} {each}".strip() for each in below)


def test_every_link_leads_to_its_page_and_heading():
    broken = [
        f"{page.name} -> {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_every_page_is_two_links_from_the_readme_at_most():
    first = {target for target, _ in links_of(ROOT / "README.md")} & PAGES.keys()
    second = {target for page in first for target, _ in links_of(page)}
    assert PAGES.keys() - first - second == {ROOT / "README.md"}


def test_every_file_that_the_manual_names_exists():
    everything = " ".join(PAGES.values())
    named = set(re.findall(r"`((?:service|workflows|templates|tests)/[\w./]*)`", everything))
    assert len(named) > 50
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_every_command_and_setting_is_listed():
    commands = PAGES[ROOT / "docs/administrator.md"]
    # The kinds of import share one row.
    names = [name.removeprefix("import ") for name in commands_of(spillwire)]
    assert [name for name in names if not re.search(f"`(import )?{name}", commands)] == []
    source = (ROOT / "service/core/settings.py").read_text()
    read = set(re.findall(r'\("([A-Z]+_[A-Z_]+)"', source))
    assert read == set(re.findall(r"`([A-Z]+_[A-Z_]+)`", PAGES[ROOT / "docs/settings.md"]))
