"""Reading GeoJSON and shapefiles."""
