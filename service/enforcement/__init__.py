"""Chapter 290, §§ 6 to 8 and 10: complaints, exemptions and enforcement cases."""
