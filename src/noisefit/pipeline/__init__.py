"""What the Snakemake workflow needs: configuration, rerun hashes, jobs and provenance."""
