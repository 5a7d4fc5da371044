# Every rule at toy size, for tests. What is not listed is as in quick.yaml.

samplers:
  steps: 100
  paths: 2
  hurst: [0.3, 0.7]
  refinement: [100, 200]

estimators:
  lengths: [128]
  hurst: [0.3, 0.7]
  repeats: 10

gap_filling:
  points: 80
  paths: 40
  repeats: { sparse: 2, outages: 2, ahead: 2 }
  leave_out: [gp, warped_gp, markov, local_level, sklearn_gp, biharmonic, dbpt, dbpt_pointwise,
    dbpt_calibrated, cnp, dkl, sde_matching]

hurst_function:
  steps: 80
  paths: [1, 5]
  repeats: 2

heston:
  skip: [nasdaq]
  last: 760
  refit_every: 300
  ess: 20
  choice: { last: 260 }
  calibration: { simulations: 3, days: 40, ess: 20 }

heston_post:
  steps: 60
  repeats: 2
  samplers: [mclmc-post]
  chains: { chains: 2, warmup: 20, draws: 50, most_draws: 50, halvings: 1 }
  training: { simulations: 2000, updates: 50 }
  hybrid: { draws: 50, particles: 32, example_particles: 32, calibration: 10 }
  low_xi: { steps: 60, repeats: 2 }

interpolation:
  points: 60
  repeats: 2
  paths: 40
  share_a_job: &all_models
    [kernel_average, gp, warped_gp, markov, linear, biharmonic, dkl, sde_matching, cnp,
     cnp_early, dbpt_pointwise, dbpt, dbpt_calibrated]

image_completion:
  grey: { images: 2, sweep: [400] }
  colour: { images: 2, sweep: [] }
  longest_side: 12
  paths: 20
  steps_on_nines: 10
  share_a_job: *all_models

optimisation:
  evaluations: 5
  repeats: 2
  paths: 20
  share_a_job: *all_models

models:
  dkl: &few_steps { settings: { steps: 5 } }
  sde_matching: *few_steps
  cnp: &few_steps_on_both { settings: { steps: 5, image_steps: 3 } }
  cnp_early: *few_steps
  dbpt_pointwise: *few_steps_on_both
  dbpt: *few_steps_on_both
  dbpt_calibrated: *few_steps_on_both

datasets:
  co2: false
  sunspots: false
  wti: false
  sp500_volatility: false
  photos: false
