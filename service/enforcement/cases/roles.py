"""Whose work a case is. All staff can read one."""

from flask import abort, g

from service.core.glossary import say
from service.toolkit.web.access import COMMISSION, DESK, Role
from workflows.enforcement.rules import Violation


def roles_working(violation: Violation) -> tuple[Role, ...]:
    return COMMISSION if violation.is_wetlands else DESK


#: Whoever works some kind of case, which is as much as a route can declare.
CASEWORKERS = tuple({role for each in Violation for role in roles_working(each)})


def may_work(violation: Violation) -> bool:
    return g.role in roles_working(violation)


def require_worker(violation: Violation) -> None:
    if not may_work(violation):
        abort(403, say("case_refusals.other_office"))
