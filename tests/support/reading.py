"""Triage with the built-in catalogue, as the conversation's rules take it."""

from workflows.conversation.updates import Reader
from workflows.triage import triage
from workflows.triage.catalogue import catalogue

READ = Reader(triage, {material.name: material for material in catalogue()})
