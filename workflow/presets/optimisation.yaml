quick:
  evaluations: 15
  repeats: 5
  paths: 200 # behind the mean and variance of a model that only samples
  leave_out: [dbpt_calibrated]
  share_a_job: [kernel_average, gp, warped_gp, markov, linear, biharmonic]

smoke:
  evaluations: 5
  repeats: 2
  paths: 20
  share_a_job: all

paper:
  evaluations: 35
  repeats: 10
  paths: 1000
  leave_out: []
