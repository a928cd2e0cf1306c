"""What starts Spillwire and keeps it running: the Flask app, commands, demo, health and backups."""
