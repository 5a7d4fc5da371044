# Settings of a run. Write only what you change: a key left out keeps its preset's value.
# docs/configuration.md lists every key, and a misspelt one is named before any work starts.

# The format of this file.
version: 1

# The sizes and data to start from, in workflow/presets/ and workflow/studies/*/presets.yaml:
#   smoke  every rule at toy size, for tests
#   quick  real data that ships inside packages; needs no network
#   paper  the authors' own data and sizes; downloads what has no local path
preset: quick

# Results go to results/<run>/. The preset's name unless set.
# run: my-run

# Each job's seed derives from this one and the job's name.
seed: 2022

# Where networks train: auto (a GPU if there is one), cpu, or cuda (an error if there is none).
device: auto

# On SLURM, with `--profile slurm` (docs/clusters.md).
# cluster:
#   account: my-project
#   partition: cpu
#   gpu:
#     partition: gpu

# The studies to run. All of them unless set; `noisefit list` names them.
# studies: [estimators, roughness]

# A study's sizes stand under its name.
# estimators:
#   repeats: 1000

# Your own single-trajectory model joins every table that it suits (docs/extending.md).
# models:
#   mine: my_file:MyModel     # a class in my_file.py, in the folder in which you run
#   linear: false             # leave out one of the preset's models

# Your own series or images go through every study that suits them.
# datasets:
#   my_prices:                # an id: letters, digits, _ and -
#     path: prices.csv        # from the folder in which you run
#     name: S&P 500, my copy  # shown in the report
#     column: Close           # if the file has several
#     kind: prices            # noise, path, prices or variance; detected if left out
#   nasdaq: false             # leave out one of the preset's data sets
