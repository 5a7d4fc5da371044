"""Users' files, named data sets and downloads."""
