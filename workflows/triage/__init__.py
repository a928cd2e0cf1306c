"""Reads a hurried report: what was released, how much, and whether it reached water."""

from workflows.triage.amounts import gallons_in
from workflows.triage.coordinates import point_in
from workflows.triage.reading import Evidence, HazardClass, Reading
from workflows.triage.verdict import triage
from workflows.triage.weights import pounds_in

__all__ = ["Evidence", "HazardClass", "Reading", "gallons_in", "point_in", "pounds_in", "triage"]
