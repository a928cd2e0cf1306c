"""Chapter 336: wetlands permits, and the Conservation Commission's own pages."""
