"""A link that was copied with the full stop or the bracket that came after it still opens."""

import re
from urllib.parse import quote

from flask import Flask, current_app, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

_UP_TO_ITS_LAST_LETTER = re.compile(r"/[A-Za-z0-9].*[A-Za-z0-9]")


def install(app: Flask) -> None:
    app.before_request(_without_punctuation)


def _without_punctuation() -> ResponseReturnValue | None:
    # Any other kind of name in an address may rightly end in a bracket.
    may_be_pasted = request.url_rule is None or "token" in (request.view_args or {})
    if request.method == "POST" or not may_be_pasted:
        return None
    if not (found := _UP_TO_ITS_LAST_LETTER.match(request.path)) or found[0] == request.path:
        return None
    try:
        current_app.url_map.bind("").match(found[0], "GET")
    except HTTPException:
        return None
    query = request.query_string.decode(errors="replace")
    return redirect(quote(request.script_root + found[0]) + (f"?{query}" if query else ""))
