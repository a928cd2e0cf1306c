"""Parcels and map features as they are stored, and measuring between them."""
