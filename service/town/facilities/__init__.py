"""The register of facilities and the people who report for them."""
