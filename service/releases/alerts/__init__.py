"""Alerts: telling the bodies at once, by every channel."""
