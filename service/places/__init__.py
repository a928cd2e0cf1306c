"""Where things are: addresses, parcels and map layers."""
