"""What every answer tells the browser that it may not do."""

from flask import Flask, Response, request

from service.core.settings import Settings

_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
#: Bootstrap draws its ticks and arrows as data: images.
_PAGE = (
    f"{_NOTHING}; form-action 'self'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; media-src 'self'; connect-src 'self'"
)
#: A browser shows a lone picture in a page of its own making, with styles of its own.
_FILE = f"{_NOTHING}; form-action 'none'; img-src 'self'; style-src 'unsafe-inline'; sandbox"
#: Some browsers' viewers are plug-ins, which a sandbox or `object-src 'none'` would block.
_PDF = f"{_NOTHING}; form-action 'none'; object-src 'self'; style-src 'unsafe-inline'"
#: A service worker runs under the policy that came with its script.
_WORKER = f"{_NOTHING}; form-action 'none'; connect-src 'self'"
_POLICIES = {"text/html": _PAGE, "application/pdf": _PDF, "text/javascript": _WORKER}

#: A year, for this host only: the town's other hosts are not ours to speak for.
_ONLY_HTTPS = "max-age=31536000"


def install(app: Flask, settings: Settings) -> None:
    is_https = settings.public_url.startswith("https:")
    flags = {
        "SECURE": is_https,
        "HTTPONLY": True,
        # Not Strict, under which a link in an e-mail would find its reader signed out.
        "SAMESITE": "Lax",
        "PATH": settings.path_prefix or "/",
    }
    for cookie in ("SESSION", "REMEMBER"):
        app.config.update({f"{cookie}_COOKIE_{flag}": value for flag, value in flags.items()})

    @app.after_request
    def add(response: Response) -> Response:
        headers = response.headers
        if not (request.endpoint or "").endswith("static"):
            headers["Cache-Control"] = "no-store"
        headers["Content-Security-Policy"] = _POLICIES.get(response.mimetype or "", _FILE)
        headers["Referrer-Policy"] = "same-origin"
        headers["X-Content-Type-Options"] = "nosniff"
        headers["X-Robots-Tag"] = "noindex"
        if is_https:
            headers["Strict-Transport-Security"] = _ONLY_HTTPS
        return response
