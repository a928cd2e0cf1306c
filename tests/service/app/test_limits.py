"""docs/limits.md and the code say the same."""

import pkgutil
import re
from decimal import Decimal
from pathlib import Path

from service import limits

ROOT = Path(__file__).parents[3]
UNITS = {"": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30}


def rows():
    """Each row's Limit, and the full names in its last column."""
    for line in (ROOT / "docs/limits.md").read_text().splitlines():
        if line.startswith("| ") and not line.startswith("| What |"):
            _, _, limit, *_, names, _ = line.split("|")
            yield limit, [in_full(name) for name in re.findall("`(.+?)`", names)]


def in_full(name):
    return name if name.startswith("workflows.") else f"service.limits.{name}"


def test_each_figure_on_the_page_is_the_codes():
    for limit, names in rows():
        figures = re.findall(r"(\d(?:[\d,.]*\d)?)(?: ([KMG]B))?", limit)
        stated = [Decimal(digits.replace(",", "")) * UNITS[unit] for digits, unit in figures]
        assert stated == [pkgutil.resolve_name(name) for name in names] != [], (limit, names)


def test_each_limit_in_the_code_is_on_the_page_and_is_used():
    declared = set(filter(str.isupper, vars(limits))) - {"MEGABYTE"}
    stated = {name.removeprefix("service.limits.") for _, names in rows() for name in names}
    files = (*(ROOT / "service").rglob("*.py"), *(ROOT / "templates").rglob("*.html"))
    source = "".join(path.read_text() for path in files)
    assert declared - stated == set()
    assert declared - set(re.findall(r"\blimits\.(\w+)", source)) == set()
