"""Who is who in the town: staff accounts, the contacts who are alerted, and facilities."""
