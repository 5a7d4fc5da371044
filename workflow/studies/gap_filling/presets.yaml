quick:
  points: 200 # in each trajectory
  paths: 400 # drawn from each fit
  repeats: { sparse: 20, outages: 4, ahead: 4 } # trajectories of each kind
  leave_out: [biharmonic, cnp, dkl, sde_matching, dbpt_calibrated, dbpt_pointwise] # models

smoke:
  points: 80
  paths: 40
  repeats: { sparse: 2, outages: 2, ahead: 2 }
  leave_out: [gp, warped_gp, markov, local_level, sklearn_gp, biharmonic, dbpt, dbpt_pointwise,
    dbpt_calibrated, cnp, dkl, sde_matching]

paper:
  paths: 2000
  repeats: { sparse: 200, outages: 50, ahead: 50 }
  leave_out: [biharmonic]
