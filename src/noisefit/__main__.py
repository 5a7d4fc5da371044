"""`python -m noisefit`, for when the environment's scripts are not on the PATH."""

from noisefit.cli.main import main

raise SystemExit(main())
