"""How far to stay back, by the Emergency Response Guidebook."""
