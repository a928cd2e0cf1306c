"""One page of the API's list of records."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from flask import request, url_for

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.toolkit.web.schemas import Json

Listing = tuple[list[Json], int, dict[str, str]]


def page_of(
    tx: Transaction,
    query: sa.Select[Any],
    asked: Json,
    describe: Callable[[Transaction, Any, list[Obligation]], Json],
) -> Listing:
    """The query's rows have their record's `id`. While there are more, `Link` gives the next."""
    page, size = asked["page"], asked["page_size"]
    files = tx.session.scalars(query.offset((page - 1) * size).limit(size + 1)).all()
    owed = sa.select(Obligation).where(Obligation.record_id.in_([each.id for each in files]))
    obligations = defaultdict(list)
    for row in tx.session.scalars(owed.order_by(Obligation.position)):
        obligations[row.record_id].append(row)
    answer = [describe(tx, file, obligations[file.id]) for file in files[:size]]
    onward: dict[str, Any] = {name: request.args.get(name) for name in asked} | {"page": page + 1}
    following = url_for(str(request.endpoint), **onward)
    return answer, 200, {"Link": f'<{following}>; rel="next"'} if len(files) > size else {}
