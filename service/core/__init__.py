"""What every feature stands on: database, settings, journal, deadlines, outbox and worker."""
