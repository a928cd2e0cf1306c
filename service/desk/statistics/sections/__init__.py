"""The parts of the report. Each module here is one, with a `build`."""

from service.desk.statistics.sections import (
    acknowledgements,
    audits,
    confirmations,
    debts,
    facilities,
    not_counted,
    notices,
    orders,
    overflows,
    places,
    releases,
    removals,
)

#: In the order of the report, by the key that the glossary and the links know each by.
SECTIONS = {
    "releases": releases.build,
    "places": places.build,
    "notices": notices.build,
    "acknowledgements": acknowledgements.build,
    "confirmations": confirmations.build,
    "facilities": facilities.build,
    "audits": audits.build,
    "removals": removals.build,
    "overflows": overflows.build,
    "orders": orders.build,
    "tickets": debts.build_fines,
    "costs": debts.build_costs,
    "apart": not_counted.build,
}
