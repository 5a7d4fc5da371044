"""Samplers of fractional paths, one per file. Each is a linear map of standard normals."""
