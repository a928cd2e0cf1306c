"""The web application: every feature's routes, behind one gate."""

from importlib.metadata import version

from flask import Blueprint, Flask, current_app, g
from flask_bootstrap import Bootstrap5
from flask_smorest import Api
from werkzeug.middleware.proxy_fix import ProxyFix

from service import limits
from service.accounts import gate, own_account, recovery, signing_in
from service.accounts import views as accounts
from service.authority import views as authority
from service.cases import api as cases_api
from service.cases import paper_views as case_papers
from service.cases import views as cases
from service.complaints import public as complain
from service.complaints import views as complaints
from service.conservation import case_views, fee_views, map_views, meeting_views
from service.contacts import views as contacts
from service.desk import alerts, calendar, feed, other_business, parties, upkeep
from service.desk import release_views as desk_release
from service.desk import views as desk
from service.exemptions import public as exempt
from service.exemptions import views as exemptions
from service.exports import views as exports
from service.health import views as health
from service.linking import views as linking
from service.permits import abutter_views
from service.permits import api as permits_api
from service.permits import paper_views as permit_papers
from service.permits import private as applicant
from service.permits import public as apply
from service.permits import views as permits
from service.places import views as places
from service.register import matches, operators
from service.register import views as register
from service.releases import api as releases_api
from service.releases import private, reporting
from service.reports import views as reports
from service.responders import calls, receipts
from service.responders import views as responders
from service.retention import attesting, disposal_views, hold_views
from service.retention import views as retention
from service.search import views as search
from service.settings import cookie_key
from service.site import Site
from service.texts import webhook as texts
from service.uploads import views as uploads
from service.web import bodies, errors, headers
from service.web.access import callers_of
from service.web.proxy import Mounted
from service.web.schemas import API_PREFIX
from service.wording import TEMPLATES, filters

_FEATURES = (
    *(signing_in, recovery, own_account, accounts),
    *(reporting, private, responders, texts, calls, receipts),
    *(desk, desk_release, alerts, calendar, contacts, health, places, linking),
    *(feed, upkeep, search, register, operators, matches, retention, attesting),
    *(hold_views, disposal_views, other_business),
    *(reports, exports, uploads),
    *(cases, case_papers, complain, complaints, exempt, exemptions, authority, parties),
    *(permits, permit_papers, abutter_views, apply, applicant),
    *(meeting_views, fee_views, map_views, case_views),
)


class _App(Flask):
    def log_exception(self, exc_info: object) -> None:
        """Reached when an error's own page fails. Flask would name the path."""
        errors.log_fault()


def create_app(site: Site, *more: Blueprint) -> Flask:
    app = _App(
        "spillwire",
        root_path=str(TEMPLATES),
        template_folder=TEMPLATES,
        static_folder=TEMPLATES / "static",
    )
    app.extensions["spillwire"] = site
    app.config.update(
        SECRET_KEY=cookie_key(site.settings),
        SESSION_COOKIE_NAME="spillwire",
        MAX_CONTENT_LENGTH=limits.BODY_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.BODY_BYTES,
        MAX_FORM_PARTS=limits.FORM_PARTS,
        BOOTSTRAP_SERVE_LOCAL=True,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(filters(site.town))
    app.jinja_env.globals.update(town=site.town, settings=site.settings, limits=limits, may=_may)
    app.jinja_env.globals.update(phrase=site.wording.phrase, told=site.wording.told)
    Bootstrap5(app)

    for blueprint in (*(feature.blueprint for feature in _FEATURES), *more):
        app.register_blueprint(blueprint)
    api = _api(app, site)
    for feature in (releases_api, cases_api, permits_api):
        api.register_blueprint(feature.blueprint)
    # First, since Flask finishes a response in the reverse order.
    headers.install(app, site.settings)
    bodies.install(app, keeping_words_of=("reporting.report", "complain.form"))
    gate.install(app, site)
    errors.install(app)
    behind_proxies = ProxyFix(app.wsgi_app, x_for=site.settings.proxies, x_proto=0)
    app.wsgi_app = Mounted(behind_proxies, site.settings.path_prefix)  # type: ignore[method-assign]
    return app


def _api(app: Flask, site: Site) -> Api:
    app.config.update(
        API_TITLE="Spillwire",
        API_VERSION=version("spillwire"),
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX=API_PREFIX,
        API_SPEC_OPTIONS={
            "servers": [{"url": site.settings.public_url}],
            "security": [{"token": []}],
            "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        },
    )
    return Api(app)


def _may(endpoint: str) -> bool:
    """Lets a page offer only what the gate would allow."""
    view = current_app.view_functions.get(endpoint)
    return bool(view) and g.get("role") in callers_of(view)  # type: ignore[arg-type]
