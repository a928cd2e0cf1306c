"""Facilities that had more than one release in the period."""

from collections import defaultdict

from service.core.installation import Transaction
from service.desk.statistics.figures import TOTAL, ReportSection, count, table
from service.desk.statistics.shared_columns import by_amount
from service.desk.statistics.spills import CountedSpill, spills_in
from service.desk.statistics.whose import Register
from workflows.releases.statistics import Period

_MOST_FACILITIES = 50


def build(tx: Transaction, period: Period) -> ReportSection:
    register, spills = Register(tx), spills_in(tx, period).counted
    found: dict[str, list[CountedSpill]] = defaultdict(list)
    names: dict[str, str] = {}
    by_name_only = set()
    for spill in spills:
        whose = register.whose(spill)
        found[whose.key if whose else ""].append(spill)
        if whose and not whose.is_matched:
            by_name_only.add(spill)
        if whose and whose.is_home:
            # A home's name is a person's, and the report is a public document.
            names[whose.key] = tx.phrase("report_rows", "home")
        elif whose:
            names.setdefault(whose.key, whose.name)
    unnamed = found.pop("", [])
    repeats = sorted((key for key in found if found[key][1:]), key=lambda key: -len(found[key]))
    groups = {key: found[key] for key in repeats[:_MOST_FACILITIES]} | {
        "others": [spill for key in repeats[_MOST_FACILITIES:] for spill in found[key]],
        "once": [its[0] for its in found.values() if not its[1:]],
        "no_facility": unnamed,
        TOTAL: spills,
    }
    rows = {
        key: by_amount(its)
        | {
            "reached": count(each for each in its if each.reached_water),
            "unmatched": count(each for each in its if each in by_name_only),
        }
        for key, its in groups.items()
        if its and repeats
    }
    repeated = [spill for key in repeats for spill in found[key]]
    facts = {
        "facilities": len(repeats),
        "releases": len(repeated),
        "unmatched": len(by_name_only.intersection(repeated)),
    }
    return ReportSection({}, [table(tx, "repeats", rows, names)], facts)
