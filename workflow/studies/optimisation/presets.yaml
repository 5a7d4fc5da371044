quick:
  evaluations: 12
  repeats: 4
  paths: 200 # behind the mean and variance of a model that only samples
  optuna: true # whether Optuna's GPSampler runs beside the models
  leave_out: [dbpt, dbpt_calibrated]
  batch: 10 # runs, on either function, that advance together
  share_a_job: [kernel_average, gp, warped_gp, markov, linear, biharmonic, fractional_sde, dkl]
  split: {}

smoke:
  evaluations: 5
  repeats: 2
  paths: 20
  share_a_job: all

paper:
  evaluations: 35
  repeats: 100 # the DBPT paper has 10, which left most of its claims undecided
  leave_out: [fractional_sde, dbpt, dbpt_calibrated]
  batch: 20
  share_a_job: [gp, warped_gp, markov, linear, biharmonic]
  split: { sde_matching: 2, cnp: 2, dbpt_pointwise: 2 }
