"""The doctor's findings as the steps to going live. Reading it calls nobody."""

from dataclasses import dataclass

from service.app.health import doctor, provider_checks
from service.app.health.findings import SetupFinding, SetupStep
from service.core.installation import Transaction


@dataclass(frozen=True)
class Checklist:
    steps: dict[SetupStep, list[SetupFinding]]

    @property
    def left(self) -> list[SetupStep]:
        return [
            step
            for step, found in self.steps.items()
            if any(each.stands_in_the_way for each in found)
        ]


def checklist(tx: Transaction) -> Checklist:
    found = doctor.findings(tx, provider_checks.remembered(tx))
    return Checklist({step: [each for each in found if each.step is step] for step in SetupStep})
