"""The web application: every feature's routes, behind one gate."""

from importlib.metadata import version

from flask import Blueprint, Flask, current_app, g
from flask_bootstrap import Bootstrap5
from flask_smorest import Api
from werkzeug.middleware.proxy_fix import ProxyFix

from service import limits
from service.app.backups import views as backups
from service.app.health import views as health
from service.app.screen import views as screen
from service.core import languages
from service.core.glossary import TEMPLATES
from service.core.installation import Installation
from service.core.rendering import LOADER, filters
from service.core.settings import cookie_key
from service.desk import drain_pages
from service.desk.board import calendar_views, feed_views, non_spill_texts, outdated_papers
from service.desk.board import views as desk
from service.desk.exports import views as exports
from service.desk.imports import map_views as maps
from service.desk.imports import views as uploads
from service.desk.mail_pages import views as mail
from service.desk.party_pages import views as parties
from service.desk.statistics import views as reports
from service.enforcement.cases import api as cases_api
from service.enforcement.cases import paper_views as case_papers
from service.enforcement.cases import views as cases
from service.enforcement.complaints import public_views as complain
from service.enforcement.complaints import views as complaints
from service.enforcement.exemptions import public_views as exempt
from service.enforcement.exemptions import views as exemptions
from service.enforcement.signers import views as authority
from service.places import views as places
from service.releases import api as releases_api
from service.releases.duplicate_reports import views as linking
from service.releases.facility_pages import match_views, operator_views
from service.releases.facility_pages import views as register
from service.releases.history import views as history
from service.releases.inbound_calls import views as call_pages
from service.releases.inbound_calls import webhook as calls
from service.releases.inbound_mail import webhook as inbound_mail
from service.releases.inbound_sms import webhook as texts
from service.releases.reporter_pages import private_page, report_form
from service.releases.responders import delivery_receipts, voice_calls
from service.releases.responders import staff_views as scene
from service.releases.responders import views as responders
from service.releases.retention import attestation_views, disposal_views, hold_views
from service.releases.retention import views as retention
from service.releases.search import views as search
from service.releases.staff_pages import alert_views, follow_up_views
from service.releases.staff_pages import views as desk_release
from service.toolkit.web import errors, headers, large_requests, pasted_links
from service.toolkit.web import languages as page_languages
from service.toolkit.web.access import callers_of
from service.toolkit.web.schemas import API_PREFIX
from service.toolkit.web.server import Mounted
from service.town.accounts import gate, invitations, own_account, signing_in
from service.town.accounts import views as accounts
from service.town.contacts import views as contacts
from service.town.rotations import views as rotations
from service.wetlands.commission import case_views, fee_views, map_views, meeting_views
from service.wetlands.permits import abutter_views
from service.wetlands.permits import api as permits_api
from service.wetlands.permits import applicant_views as applicant
from service.wetlands.permits import paper_views as permit_papers
from service.wetlands.permits import public_views as apply
from service.wetlands.permits import views as permits

_FEATURES = (
    drain_pages,
    *(signing_in, invitations, own_account, accounts, backups),
    *(calls, call_pages, history, scene),
    *(rotations, screen),
    *(report_form, private_page, responders, texts, voice_calls, delivery_receipts),
    *(desk, desk_release, alert_views, calendar_views, contacts, health, places, linking),
    *(feed_views, follow_up_views, search, register, operator_views, match_views),
    *(retention, attestation_views, hold_views, disposal_views, non_spill_texts),
    *(reports, exports, uploads, maps, outdated_papers),
    *(cases, case_papers, complain, complaints, exempt, exemptions, authority, parties),
    *(permits, permit_papers, abutter_views, apply, applicant),
    *(inbound_mail, mail),
    *(meeting_views, fee_views, map_views, case_views),
)


class _App(Flask):
    def log_exception(self, exc_info: object) -> None:
        """Reached when an error's own page fails. Flask would name the path."""
        errors.log_fault()


def create_app(installation: Installation, *more: Blueprint) -> Flask:
    settings, renderer = installation.settings, installation.renderer
    app = _App("spillwire", root_path=str(TEMPLATES), static_folder=TEMPLATES / "static")
    app.extensions["spillwire"] = installation
    app.config.update(
        SECRET_KEY=cookie_key(settings),
        SESSION_COOKIE_NAME="spillwire",
        MAX_CONTENT_LENGTH=limits.BODY_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.BODY_BYTES,
        MAX_FORM_PARTS=limits.FORM_PARTS,
        BOOTSTRAP_SERVE_LOCAL=True,
        API_TITLE="Spillwire",
        API_VERSION=version("spillwire"),
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX=API_PREFIX,
        API_SPEC_OPTIONS={
            "servers": [{"url": settings.public_url}],
            "security": [{"token": []}],
            "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        },
    )
    app.jinja_loader = LOADER
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(filters(installation.town))
    app.jinja_env.globals.update(town=installation.town, settings=settings, limits=limits)
    app.jinja_env.globals.update(may=_may, phrase=renderer.phrase, told=renderer.told)
    languages.install(app.jinja_env)
    Bootstrap5(app)

    for blueprint in (*(feature.blueprint for feature in _FEATURES), *more):
        app.register_blueprint(blueprint)
    api = Api(app)
    for feature in (releases_api, cases_api, permits_api):
        api.register_blueprint(feature.blueprint)
    # First, since Flask finishes a response in the reverse order.
    headers.install(app, settings)
    page_languages.install(app, ("reporting", "private", "complain", "operators", "attesting"))
    large_requests.install(app, keeping_words_of=("reporting.report", "complain.form"))
    pasted_links.install(app)
    gate.install(app, installation)
    errors.install(app)
    behind_proxies = ProxyFix(app.wsgi_app, x_for=settings.proxies, x_proto=0)
    app.wsgi_app = Mounted(behind_proxies, settings.path_prefix)  # type: ignore[method-assign]
    return app


def _may(endpoint: str) -> bool:
    """Lets a page offer only what the gate would allow."""
    view = current_app.view_functions.get(endpoint)
    return bool(view) and g.get("role") in callers_of(view)  # type: ignore[arg-type]
