# The parts of the report, in order. Each study's outline.yaml names the one that it belongs to.
# A part with a `reference` rebuilds that text, and page one introduces it by `about`.
parts:
  tong:
    title: Fractional noise in neural SDEs
    reference: tong2022
    about: >-
      drive a neural SDE with fractional noise whose Hurst exponent h(t) is learnt. A sparse Gaussian
      process (GP) stands in for the noise, so that ordinary solvers apply. They try it on simulated
      paths, four stocks and a diffusion model of images.
  dbpt:
    title: Noise-to-process transformation
    reference: n2p
    about: >-
      learns a process from a few points of one trajectory, with no strong prior. Its generator,
      DBPT, turns noise into whole trajectories by deconvolution, and meets GPs and neural processes
      on series, images and optimisation. We call it the DBPT paper.
  barmaz:
    title: Bayesian inference for the Heston model
    reference: barmaz2026
    about: >-
      infers its parameters and hidden variance from a year of simulated prices, in two ways: by
      microcanonical Langevin Monte Carlo (MCLMC), and by a hybrid of neural posterior estimation
      with particle filtering and smoothing.
  noisefit:
    title: Our own methods
captions:
  headline_claims: >-
    The headline claims, published against measured, each on its own scale. One holds if its 95%
    interval lies wholly in the green range, which is our reading of it. A diamond marks a value
    that the authors print. A run that is too small, or lacks their data, decides nothing. The
    ledger at the end has each rule and its caveats.
