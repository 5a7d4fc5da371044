quick:
  points: 242 # the end of each series: a trading year, as in the DBPT paper
  repeats: 5 # the fewest that decide a claim
  paths: 500
  leave_out: []
  batch: 10 # repeats that are fitted together
  # These cost little more than starting a job. Every other model gets its own.
  share_a_job: [kernel_average, gp, warped_gp, markov, linear, biharmonic, fractional_sde, dkl, nggp, sde_matching, cnp, cnp_early]
  split: {} # for a model, the number of jobs that share its work

smoke:
  points: 60
  repeats: 2
  paths: 40
  share_a_job: all

paper:
  repeats: 50 # the DBPT paper has 10, which left four of its claims undecided
  paths: 10000
  share_a_job: [gp, warped_gp, markov, linear, biharmonic]
