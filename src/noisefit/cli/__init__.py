"""The `noisefit` command, one file per subcommand."""
