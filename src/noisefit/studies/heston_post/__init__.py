"""The experiments of Barmaz (2026), on its example and on repeats of it."""
