"""The yearly report worked out again, from the downloaded spreadsheets and Rockport's limits.

It imports nothing of the product, and follows the definitions in docs/reference/reports.md.
"""

import csv
import io
import math
import re
import statistics
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from types import SimpleNamespace
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")
CLASSES = ("hazardous", "unknown", "nonhazardous")
OUTCOMES = ("on_time", "late", "missing", "not_due", "waived")
FIVE_MINUTES, DAYS_TO_REMOVE = 300, 60


def differences(client, first, last):
    """Each figure that the spreadsheets do not give, or give otherwise, as (report's, theirs)."""
    report = client.get(f"/staff/reports/figures.json?from={first}&to={last}").json
    now = datetime.fromisoformat(report["made_at"])
    ours = Recount(client, date.fromisoformat(first), date.fromisoformat(last), now).figures
    found = {key: ("absent", ours[key]) for key in ours.keys() - report["figures"].keys()}
    for key, figure in report["figures"].items():
        theirs, mine = figure["value"], ours.get(key, "unknown")
        if figure["unit"] == "dollars":
            theirs = Decimal(theirs)
        # The spreadsheets give whole seconds.
        slack = {"seconds": 1, "gallons": 1e-6, "pounds": 1e-6}.get(figure["unit"], 0)
        are_numbers = all(isinstance(each, int | float) for each in (theirs, mine))
        if theirs != mine and not (are_numbers and abs(theirs - mine) <= slack):
            found[key] = theirs, mine
    return found


def sheet(client, name, query=""):
    text = client.get(f"/staff/exports/{name}.csv{query}").data.decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text, newline=""))
    return [SimpleNamespace(**{key: _cell(cell) for key, cell in row.items()}) for row in rows]


def _cell(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", text):
        return datetime.fromisoformat(text).replace(tzinfo=ZONE).astimezone(UTC)
    return text


def _by(rows, key):
    found = defaultdict(list)
    for row in rows:
        found[key(row)].append(row)
    return found


def _day(instant):
    """An imported row may have a bare day, or none."""
    return instant.astimezone(ZONE).date() if isinstance(instant, datetime) else instant


def _sum(cells):
    known = [float(cell) for cell in cells if cell != ""]
    return sum(known) if known else None


def _percent(part, whole):
    if not whole:
        return None
    rounded = math.floor(Decimal(100 * part) / whole + Decimal("0.5"))
    return min(max(rounded, 1), 99) if 0 < part < whole else rounded


def _spread(times):
    times = sorted(times)
    if not times:
        return dict.fromkeys(("median", "ninetieth", "slowest"))
    ninetieth = times[math.ceil(len(times) * 9 / 10) - 1]
    return {"median": statistics.median(times), "ninetieth": ninetieth, "slowest": times[-1]}


def _share_on_time(seen):
    return _percent(seen["on_time"], seen["on_time"] + seen["late"] + seen["missing"])


def _classes(spills):
    return {"releases": len(spills)} | {
        name: sum(each.counted_class == name for each in spills) for name in CLASSES
    }


def _amounts(spills):
    return {
        "releases": len(spills),
        "gallons": _sum(each.counted_gallons for each in spills),
        "pounds": _sum(each.counted_pounds for each in spills),
        "amount_unknown": sum(each.counted_gallons == each.counted_pounds == "" for each in spills),
    }


def _water(spills):
    said = Counter(each.counted_reached_water for each in spills)
    counts = {"reached": said["yes"], "not_reached": said["no"], "water_unknown": said[""]}
    return counts | {"releases": len(spills), "share_reached": _percent(said["yes"], len(spills))}


def _commonest(groups, most, prefix):
    names = sorted(groups, key=lambda name: (-len(groups[name]), name))
    rest = [spill for name in names[most:] for spill in groups[name]]
    return {f"{prefix}-{name}": groups[name] for name in names[:most]}, rest


def _owed(due_at, met_at="", waived_at=""):
    return SimpleNamespace(due_at=due_at, met_at=met_at, waived_at=waived_at, required="yes")


class Recount:
    def __init__(self, client, first, last, now):
        self.first, self.last, self.now, self.today = first, last, now, _day(now)
        self.end = min(last, self.today)
        self.figures = {}
        self.reports = sheet(client, "releases")[::-1]
        self.disposed = sheet(client, "releases", "?state=disposed")
        self.cases = [each for each in sheet(client, "cases") if each.counted == "yes"]
        self.rows = {
            name: _by(sheet(client, name), lambda row: row.reference)
            for name in "deadlines pages calls inspections events orders accounts".split()  # noqa: SIM905
        }
        real = (each for each in self.reports if not each.no_release_at)
        self.linked = _by(real, lambda each: each.counted_with or each.reference)
        counted = [each for each in self.reports if each.counted == "yes"]
        for spill in counted:
            self.check_folding(spill)
        self.spills = [each for each in counted if self.within(_day(each.notified_at))]
        for section in (
            *(self.releases, self.places, self.facilities, self.notices, self.acknowledgements),
            *(self.confirmations, self.audits, self.removals, self.overflows, self.orders),
            *(self.suspensions_and_steps, self.money),
        ):
            section()

    def within(self, day):
        return bool(day) and self.first <= day <= self.last

    def put(self, table, rows, left_out=None):
        for row, cells in rows.items():
            self.figures |= {f"{table}.{column}.{row}": value for column, value in cells.items()}
        if left_out is not None:
            self.figures[f"{table}.records.left_out"] = left_out

    def headline(self, key, cell):
        self.figures[key] = self.figures[f"{key.partition('.')[0]}.{cell}"]

    def of(self, name, spill):
        """The rows of every report of a spill."""
        reports = self.linked[spill.reference]
        return [row for report in reports for row in self.rows[name][report.reference]]

    def taken(self, spill):
        """Those of its reports that are not from an old log."""
        return [each for each in self.linked[spill.reference] if each.imported == "no"]

    def owed(self, spill, kind):
        return [d for d in self.of("deadlines", spill) if d.kind == kind and not d.cancelled_at]

    def judge(self, owed):
        live = [each for each in owed if each.met_at or not each.waived_at]
        required = [each for each in live or owed if each.required == "yes"]
        if not live:
            return "waived", bool(required), None
        due_at = min(each.due_at for each in required or live)
        if met_at := min((each.met_at for each in live if each.met_at), default=None):
            return "late" if met_at > due_at else "on_time", bool(required), met_at
        return "missing" if self.now > due_at else "not_due", bool(required), None

    def check_folding(self, spill):
        """The `counted_` columns follow from the rows' own."""
        reports = self.linked[spill.reference]
        assert reports[0] is spill
        worst = min((vars(each)["class"] for each in reports), key=CLASSES.index)
        gallons = max((each.gallons for each in reports if each.gallons), key=float, default="")
        pounds = max((each.pounds for each in reports if each.pounds), key=float, default="")
        water = max(each.reached_water for each in reports)
        assert (spill.counted_class, spill.counted_reached_water) == (worst, water)
        assert (spill.counted_gallons, spill.counted_pounds) == (gallons, "" if gallons else pounds)
        assert spill.counted_material in {m for r in reports for m in r.materials.split("; ")}
        assert bool(spill.counted_facility) == any(each.facility for each in reports)

    def releases(self):
        spills, everything = self.spills, {"total": self.spills}
        apart = Counter(disposed=sum(self.within(_day(r.notified_at)) for r in self.disposed))
        for row in (each for each in self.reports if self.within(_day(each.notified_at))):
            assert bool(row.why_not_counted) == (row.counted == "no")
            if row.counted_with:
                is_earlier = _day(self.linked[row.counted_with][0].notified_at) < self.first
                apart["repeated_earlier" if is_earlier else "repeated"] += 1
            else:
                apart["no_release" if row.no_release_at else "counted"] += 1
        apart["total"] = apart.total()
        reasons = ("counted", "repeated", "repeated_earlier", "no_release", "disposed", "total")
        self.put("apart.apart", {key: {"records": apart[key]} for key in reasons})

        classes = {c: [s for s in spills if s.counted_class == c] for c in CLASSES} | everything
        amounts = {key: _amounts(its) for key, its in classes.items()}
        self.put("releases.amounts", amounts, apart["total"] - len(spills))
        self.put("releases.water", {key: _water(its) for key, its in classes.items()})
        for key in ("releases", "gallons", "amount_unknown"):
            self.headline(f"releases.{key}", f"amounts.{key}.total")
        self.headline("releases.reached_water", "water.share_reached.total")

        days = (self.first + timedelta(days=n) for n in range((self.end - self.first).days + 1))
        months = {f"{day:%Y-%m}": [] for day in days}
        months |= _by(spills, lambda each: f"{_day(each.notified_at):%Y-%m}")
        self.put("releases.months", {k: _classes(its) for k, its in (months | everything).items()})

        materials = _by(spills, lambda each: each.counted_material)
        unnamed = materials.pop("", [])
        groups, rest = _commonest(materials, 12, "of")
        groups |= {"other_materials": rest, "no_material": unnamed} | everything
        self.put("releases.materials", {key: _amounts(its) for key, its in groups.items() if its})

    def places(self):
        def street(spill):
            return next((r.street for r in self.linked[spill.reference] if r.latitude), None)

        streets = _by(self.spills, street)
        pinned, unplaced = streets.pop("", []), streets.pop(None, [])
        groups, rest = _commonest(streets, 10, "on")
        groups |= {"elsewhere": pinned + rest, "unplaced": unplaced, "total": self.spills}
        self.put("places.streets", {key: _classes(its) for key, its in groups.items() if its})

    def facilities(self):
        found = _by(self.spills, lambda each: each.counted_facility_key)
        unnamed = found.pop("", [])
        if groups := {key: its for key, its in found.items() if its[1:]}:
            once = [its[0] for its in found.values() if not its[1:]]
            groups |= {"once": once, "no_facility": unnamed, "total": self.spills}
        for key, its in groups.items():
            unmatched = sum(each.counted_facility_by == "name" for each in its)
            cells = _amounts(its) | {"reached": _water(its)["reached"], "unmatched": unmatched}
            self.put("facilities.repeats", {key: cells} if its else {})

    def start(self, spill):
        urgent = [each.urgent_since for each in self.linked[spill.reference] if each.urgent_since]
        return min(urgent, default=(self.taken(spill) or [spill])[0].notified_at)

    def notices(self):
        for kind, is_urgent in (("immediate_notice", True), ("routine_notice", False)):
            seen, times = defaultdict(Counter, total=Counter()), defaultdict(list)
            for spill in self.spills:
                if (spill.counted_class != "nonhazardous") == is_urgent:
                    self.tally_notices(spill, kind, seen, times)
            for body, its in seen.items():
                cells = {key: its[key] for key in ("on_time", "late", "not_due", "knew")}
                cells |= {"not_told": its["missing"], "releases": its.total()}
                self.put(f"notices.{kind}", {body: cells | {"share_on_time": _share_on_time(its)}})
                timed = {"timed": len(times[body])} | _spread(times[body])
                self.put(f"notices.{kind}_times", {body: timed})
            self.put(f"notices.{kind}", {}, len(self.spills) - seen["total"].total())
            self.put(f"notices.{kind}_times", {}, seen["total"].total() - len(times["total"]))
        taken = (each for each in self.spills if self.taken(each))
        waits = [(self.start(s) - self.taken(s)[0].notified_at).total_seconds() for s in taken]
        waits = [wait for wait in waits if wait > FIVE_MINUTES]
        self.put("notices.delayed", {"all": {"releases": len(waits)} | _spread(waits)})
        self.headline("notices.told_at_once", "immediate_notice.share_on_time.total")
        self.headline("notices.time_to_notify", "immediate_notice_times.median.total")

    def tally_notices(self, spill, kind, seen, times):
        start, outcomes, took = self.start(spill), [], []
        knew = {
            b for report in self.linked[spill.reference] for b in report.already_told.split("; ")
        }
        for body, owed in _by(self.owed(spill, kind), lambda each: each.occurrence).items():
            outcome, _, met_at = self.judge(owed)
            if met_at and body in knew and met_at <= start:
                outcome = "knew"
            elif met_at:
                took.append(max((met_at - start).total_seconds(), 0))
                times[body].append(took[-1])
            seen[body][outcome] += 1
            outcomes.append(outcome)
        if outcomes:
            worst = min(outcomes, key=("missing", "late", "not_due", "on_time", "knew").index)
            seen["total"][worst] += 1
        if took and not {"missing", "not_due"} & set(outcomes):
            times["total"].append(max(took))

    def acknowledgements(self):
        urgent = [[r for r in self.linked[s.reference] if r.urgent_since] for s in self.spills]
        urgent = [reports for reports in urgent if reports]
        for body in ("fire", "police", "dpw"):
            answers = [self.answer(body, reports) for reports in urgent]
            seen = Counter(outcome for outcome, _ in answers)
            columns = ("acknowledged", "never", "stood_down", "knew", "waiting", "not_paged")
            cells = {key: seen[key] for key in columns} | {"releases": len(urgent)}
            self.put("acknowledgements.answers", {body: cells}, len(self.spills) - len(urgent))
            took = [wait.total_seconds() for _, wait in answers if wait is not None]
            self.put("acknowledgements.answer_times", {body: {"timed": len(took)} | _spread(took)})
        self.headline("acknowledgements.time_to_acknowledge", "answer_times.median.fire")

    def answer(self, body, reports):
        pages = [p for r in reports for p in self.rows["pages"][r.reference] if p.body == body]
        knew = [body in each.already_told.split("; ") for each in reports]
        paged_at = min((each.paged_at for each in pages), default=None)
        if not knew[0] and (answered := [p.acknowledged_at for p in pages if p.acknowledged_at]):
            return "acknowledged", min(answered) - paged_at
        if any(knew):
            return "knew", None
        if "yes" in [each.still_paging for each in pages] + [each.held for each in reports]:
            return "waiting", None
        waits = [(p.called_off_at - paged_at).total_seconds() for p in pages if p.called_off_at]
        if waits and min(waits) <= FIVE_MINUTES:
            return "stood_down", None
        return "never" if pages else "not_paged", None

    def confirmations(self):
        seen = {key: Counter() for key in ("required", "requested", "total")}
        for owed in filter(None, (self.owed(each, "confirmation") for each in self.spills)):
            outcome, is_required, _ = self.judge(owed)
            seen["required" if is_required else "requested"][outcome] += 1
            seen["total"][outcome] += 1
        unasked = len(self.spills) - seen["total"].total()
        for key, its in seen.items():
            cells = {each: its[each] for each in OUTCOMES}
            cells |= {"releases": its.total(), "share_on_time": _share_on_time(its)}
            self.put("confirmations.confirmations", {key: cells}, unasked)
        imported = sum(not self.taken(each) for each in self.spills)
        reasons = {"nobody_responsible": unasked - imported} | +Counter(imported=imported)
        self.put("confirmations.unasked", {key: {"releases": n} for key, n in reasons.items()})
        self.headline("confirmations.required_on_time", "confirmations.share_on_time.required")

    def audits(self):
        asked = Counter(
            "overtaken" if row.cancelled_at else self.judge([row])[0]
            for rows in self.rows["deadlines"].values()
            for row in rows
            if row.kind == "attestation" and self.within(_day(row.requested_at))
        )
        cells = {key: asked[key] for key in (*OUTCOMES, "overtaken")}
        self.put("audits.attestations", {"all": cells | {"asked": asked.total()}})
        found = Counter(seen=0, still_missing=0, put_right=0)
        for spill, *_ in self.linked.values():
            if visits := [v for v in self.of("inspections", spill) if self.within(v.inspected_on)]:
                resolved = [each.resolved_at for each in visits if each.seen == "no"]
                found[
                    "still_missing" if "" in resolved else "put_right" if resolved else "seen"
                ] += 1
        self.put("audits.findings", {"all": {**found, "inspected": found.total()}})

    def removals(self):
        kinds = ("discharge", "connection")
        for key, wanted in {"total": kinds, **{kind: (kind,) for kind in kinds}}.items():
            cases = [c for c in self.cases if c.violation in wanted and c.found]
            cases = [each for each in cases if each.found <= self.end]
            gone = {each.reference: each.ended or each.closed or date.max for each in cases}
            took = [(c.ended - c.found).days for c in cases if self.within(c.ended)]
            ages = [(self.end - c.found).days for c in cases if gone[c.reference] > self.end]
            counts = {
                "open_before": sum(c.found < self.first <= gone[c.reference] for c in cases),
                "found": sum(self.within(each.found) for each in cases),
                "removed": len(took),
                "closed_unremoved": sum(self.within(c.closed) for c in cases if not c.ended),
                "still_open": len(ages),
            }
            before, found, removed, closed, still = counts.values()
            assert before + found - removed - closed == still
            days = {
                "removed": len(took),
                "median": _spread(took)["median"],
                "slowest": _spread(took)["slowest"],
                "removed_late": sum(each > DAYS_TO_REMOVE for each in took),
                "open_too_long": sum(each > DAYS_TO_REMOVE for each in ages),
            }
            self.put("removals.found_and_removed", {key: counts})
            self.put("removals.days_to_removal", {key: days})
        self.headline("removals.illicit_found", "found_and_removed.found.total")
        self.headline("removals.illicit_removed", "found_and_removed.removed.total")

    def calls(self, reference):
        """The last word on each report of a spill, about the Town's call."""
        reports = self.linked.get(reference, ())
        said = [c for r in reports for c in self.rows["calls"][r.reference] if c.agency == "epa"]
        return {each.reference: each for each in said}.values()

    def overflows_in_cases(self, covered):
        found, counted_with = {}, {each.reference: each.counted_with for each in self.reports}
        for case in reversed(self.cases):
            events = [e for e in self.rows["events"][case.reference] if e.event == "sewer_overflow"]
            spill = counted_with.get(case.opened_from) or case.opened_from or case.reference
            covered |= {spill} if events else set()
            duties = [d for d in self.rows["deadlines"][case.reference] if not d.cancelled_at]
            for day, those in _by(events, lambda each: each.date).items():
                for index, event in enumerate(those if self.within(day) else ()):
                    _, _, owed = found.setdefault(
                        (spill, day, index), ("overflow_in_case", event.gallons, defaultdict(list))
                    )
                    for duty in (each for each in duties if each.occurrence == event.number):
                        owed[duty.kind].append(duty)
                        if duty.kind == "overflow_oral_notice" and event is events[0]:
                            made = (c.at for c in self.calls(spill) if c.outcome == "made")
                            owed[duty.kind] += [_owed(duty.due_at, at) for at in made]
        return list(found.values())

    def overflows(self):
        covered = set()
        found = self.overflows_in_cases(covered)
        for spill in (each for each in self.spills if each.reference not in covered):
            reports = self.linked[spill.reference]
            if not any(r.reached_water != "no" and "sewage" in r.materials for r in reports):
                continue
            calls = self.calls(spill.reference)
            made = min((each.at for each in calls if each.outcome == "made"), default="")
            excused = "" if made else min((each.at for each in calls), default="")
            owed = {}
            for first in self.taken(spill)[:1]:
                fifth = datetime.combine(_day(first.notified_at) + timedelta(5), time.max, ZONE)
                owed = {
                    "overflow_oral_notice": [
                        _owed(first.notified_at + timedelta(1), made, excused)
                    ],
                    "overflow_written_notice": [_owed(fifth, "", excused)],
                }
            is_sure = spill.counted_reached_water == "yes"
            source = "overflow_reached" if is_sure else "overflow_unsure"
            found.append((source, spill.counted_gallons, owed))
        for key in ("overflow_in_case", "overflow_reached", "overflow_unsure", "total"):
            its = [gallons for source, gallons, _ in found if key in (source, "total")]
            cells = {"overflows": len(its), "gallons": _sum(its), "amount_unknown": its.count("")}
            self.put("overflows.overflows", {key: cells})
        names = {"missing": "unrecorded", "waived": "not_needed"}
        for kind in ("overflow_oral_notice", "overflow_written_notice"):
            seen = Counter(self.judge(owed[kind])[0] for *_, owed in found if owed.get(kind))
            cells = {names.get(key, key): seen[key] for key in OUTCOMES}
            cells["overflows"] = seen.total()
            self.put("overflows.overflow_reports", {kind: cells}, len(found) - seen.total())

    def stormwater(self):
        return [each for each in self.cases if each.bylaw == "stormwater"]

    def orders(self):
        seen = Counter()
        for case in self.stormwater():
            for order in (o for o in self.rows["orders"][case.reference] if self.within(o.date)):
                deadline = order.deadline or date.max
                holds = {
                    "order_met": order.complied and order.complied <= deadline,
                    "order_met_late": order.complied,
                    "order_withdrawn": order.withdrawn,
                    "order_overtaken": order.town_did_work,
                    "order_case_closed": case.closed,
                    "order_overdue": deadline < self.today,
                    "order_running": True,
                }
                seen[next(key for key in holds if holds[key]), order.kind] += 1
                seen["total", order.kind] += 1
        kinds = ("elimination", "monitoring", "cease_and_desist", "remediation")
        outcomes = (
            "met",
            "met_late",
            "withdrawn",
            "overtaken",
            "case_closed",
            "overdue",
            "running",
        )
        for row in (*(f"order_{each}" for each in outcomes), "total"):
            cells = {kind: seen[row, kind] for kind in kinds}
            self.put("orders.orders", {row: cells | {"all_orders": sum(cells.values())}})

    def suspensions_and_steps(self):
        taken, ended = Counter(), Counter(not_obeyed=0, lifted=0, still_suspended=0)
        for case in self.stormwater():
            events = self.rows["events"][case.reference]
            for index, event in enumerate(events):
                taken[event.event] += self.within(event.date)
                if event.event == "access_suspended" and self.within(event.date):
                    later = " ".join(each.event for each in events[index:])
                    during, lifted, _ = later.partition("suspension_lifted")
                    ended["lifted" if lifted else "still_suspended"] += 1
                    ended["not_obeyed"] += "suspension_violated" in during
        self.put("orders.suspensions", {"all": {**ended, "suspended": taken["access_suspended"]}})
        steps = ("inspected", "violation_notice_issued", "ticket_issued")
        steps += ("referred", "criminal_referral")
        self.put("orders.steps", {f"step_{step}": {"times": taken[step]} for step in steps})
        self.put("orders.steps", {"total": {"times": sum(taken[step] for step in steps)}})

    def money(self):
        def net(case, first, last, added, *taken):
            rows = [
                vars(r) for r in self.rows["accounts"][case.reference] if first <= r.date <= last
            ]
            return sum(Decimal(row[added]) - sum(Decimal(row[c]) for c in taken) for row in rows)

        fines = ("fines_issued", "fines_reduced", "fines_collected")
        costs = ("costs_incurred", "costs_reduced", "costs_recovered")
        interest = ("interest_charged", "interest_collected")
        before, during = (date.min, self.first - timedelta(days=1)), (self.first, self.end)
        ever = (date.min, self.end)
        for case in self.cases:
            owed = sum(net(case, date.min, date.max, *its) for its in (fines, costs, interest))
            assert owed == Decimal(case.owed), case.reference
        tables = {
            table: {"owed_before": (*before, *its), "outstanding": (*ever, *its)}
            | {column: (*during, column) for column in its}
            for table, its in (("tickets.tickets", fines), ("costs.costs", costs))
        }
        tables["costs.liens"] = {
            "interest_collected": (*during, "interest_collected"),
            "interest_owed": (*ever, *interest),
            "under_lien": (*ever, "lien_change"),
        }
        for table, rows in tables.items():
            for row, how in rows.items():
                sums = [amount for case in self.cases if (amount := net(case, *how))]
                self.put(table, {row: {"cases": len(sums), "amount": sum(sums)}})
