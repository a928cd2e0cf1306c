"""The storm drains: where a spill comes out, and where a sheen came from."""
