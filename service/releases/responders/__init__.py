"""What those who were alerted see and do."""
