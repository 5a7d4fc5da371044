# Single-trajectory models, in the order of the tables. An id is the name of a file in
# noisefit/surrogates/models, unless `use` names another.
quick:
  auto: { name: noisefit (default), studies: [gap_filling] }
  kernel_average: { name: Kernel average }
  gp: { name: GP }
  warped_gp: { name: Warped GP }
  markov: { name: Markov }
  bridge: { name: Brownian bridge, studies: [gap_filling, leaderboard] }
  local_level: { name: Local level (statsmodels), studies: [gap_filling, leaderboard] }
  sklearn_gp: { name: GP (scikit-learn), studies: [gap_filling] }
  linear: { name: Linear interpolation }
  biharmonic: { name: Biharmonic inpainting }
  dkl: { name: Deep kernel }
  nggp: { name: NGGP, studies: [interpolation] }
  # Its claims are judged without our shortcut of starting at the Brownian bridge's posterior.
  sde_matching: { name: SDE Matching, settings: { start: flat } }
  fractional_sde: { name: Latent fractional SDE }
  cnp: { name: CNP }
  # Longer training improves the CNP's error and spoils its NLL, so series get both.
  cnp_early: { use: cnp, name: "CNP, stopped early", settings: { steps: 60 }, studies: [interpolation] }
  dbpt_pointwise: { name: "DBPT, as published", settings: { image_steps: 200 } }
  dbpt: { name: "DBPT, dense" }
  dbpt_calibrated: { name: "DBPT, calibrated" }

smoke:
  dkl: &few_steps { settings: { steps: 5 } }
  nggp: *few_steps
  sde_matching: *few_steps
  cnp: &few_steps_on_both { settings: { steps: 5, image_steps: 3 } }
  cnp_early: *few_steps
  dbpt_pointwise: *few_steps_on_both
  dbpt: *few_steps_on_both
  dbpt_calibrated: *few_steps_on_both

paper:
  dbpt_pointwise: { settings: { image_steps: 6000 } } # within the DBPT paper's minute on one core
