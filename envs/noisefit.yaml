# For --sdm conda. Jobs find noisefit and Snakemake in the environment that started the run.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r pins.txt
