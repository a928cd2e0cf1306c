"""Records on their way out: spreadsheets, evidence packs and public-records copies."""
