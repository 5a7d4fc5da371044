quick:
  # Seen pixels are counted for 28 by 28 in grey and 32 by 32 in colour. Other sizes keep the share.
  grey: { images: 6, seen: 100, sweep: [400] }
  colour: { images: 3, seen: 500, sweep: [125] }
  longest_side: 32 # larger images are shrunk to this
  paths: 100
  steps_on_nines: 3000
  not_swept: [warped_gp, dkl, cnp, dbpt_pointwise, dbpt_calibrated]
  leave_out: []
  batch: 10
  share_a_job: [kernel_average, gp, warped_gp, markov, linear, biharmonic, fractional_sde, dkl, sde_matching, cnp]
  split: {}

smoke:
  grey: { images: 2, sweep: [400] }
  colour: { images: 2, sweep: [] }
  longest_side: 12
  paths: 20
  steps_on_nines: 10
  share_a_job: all

paper:
  # Two images from each class, at about 20 CPU seconds for each of DBPT's fits.
  grey: { images: 20, sweep: [400] }
  colour: { images: 20, sweep: [125] }
  paths: 400
  steps_on_nines: 10000
  not_swept: [warped_gp, dkl, cnp, dbpt_calibrated]
  leave_out: [sde_matching] # it fits only series, and its job would hold a GPU for nothing
  share_a_job: [kernel_average, gp, warped_gp, fractional_sde, linear, biharmonic, markov]
  split: { dbpt_pointwise: 4 }
