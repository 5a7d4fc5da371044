# The parts of the report, in order. Each study's outline.yaml names the one that it belongs to.
# A part with a `reference` rebuilds that text, and page one introduces it by `about`.
parts:
  tong:
    title: Fractional noise in neural SDEs
    reference: tong2022
    about: >-
      drive a neural SDE with fractional noise whose Hurst exponent varies in time and is learnt.
      A sparse Gaussian process stands in for the noise, so that ordinary SDE solvers apply. They
      try it on simulated paths, on four stocks and in a score-based model of images.
  dbpt:
    title: Noise-to-process transformation
    reference: n2p
    about: >-
      learns a stochastic process from a few points of a single trajectory, with no kernel or other
      strong prior. Its generator, DBPT, turns noise into whole trajectories by deconvolution.
      The paper compares it with Gaussian and neural processes on series, images and optimisation.
  barmaz:
    title: Bayesian inference for the Heston model
    reference: barmaz2026
    about: >-
      infers the parameters and the hidden variance of the Heston model from a year of simulated
      prices, in two ways: by microcanonical Langevin Monte Carlo (MCLMC), and by a hybrid of
      neural posterior estimation with particle filtering and smoothing.
  noisefit:
    title: Our own methods
captions:
  headline_claims: >-
    The headline claims, published against measured. Each has its own scale, and holds if the
    measured 95% interval lies wholly in the green range. That range is our reading of the claim.
    A diamond marks the published value, where the authors print one. A run that is too small, or
    lacks their data, decides nothing.
