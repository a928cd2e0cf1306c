"""What stands between a report and a person. The health check and staff pages both show this."""

from service.contacts import directory
from service.providers.configured import PROVIDER_OF, missing_settings
from service.site import Transaction


def setup_troubles(tx: Transaction) -> list[str]:
    def say(kind: str, **context: object) -> str:
        return " ".join(
            tx.site.wording.render("messages/troubles.txt", kind=kind, **context).split()
        )

    found = []
    working = {PROVIDER_OF[channel] for channel in tx.site.channels}
    for provider, names in missing_settings(tx.site.settings).items():
        if provider not in working:
            found.append(say("not_set_up", provider=provider, names=names))
    if bodies := directory.unreachable(tx, tx.town.required_bodies):
        found.append(say("nobody", bodies=bodies))
    return found
