"""The work on which noisefit and its peers are timed, one topic a file."""
