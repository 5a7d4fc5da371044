"""The steps from a file to a series: bytes, cells, table, columns, numbers and times."""
