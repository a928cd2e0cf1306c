"""The dated events of a case or a wetlands filing: their storage, forms, papers and reminders."""
