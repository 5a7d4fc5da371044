quick:
  points: 242 # the end of each series: a trading year, as in the text
  repeats: 10
  paths: 1000
  leave_out: []
  # These cost less than starting a job. Every other model gets its own.
  share_a_job: [kernel_average, gp, warped_gp, markov, linear, biharmonic]

smoke:
  points: 60
  repeats: 2
  paths: 40
  share_a_job: all

paper:
  paths: 10000
