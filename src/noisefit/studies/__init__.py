"""Each experiment as plain functions: settings and data in, tidy tables out."""
