quick:
  forms: [appendix]
  # h at t = 0 and at t = 1, as in the appendix's captions. H = 1/2 is always trained.
  schedules: { decreasing: [0.8, 0.3], increasing: [0.3, 0.5] }
  # The same network with balanced noise levels, and that with the default's pixel prior.
  yardsticks: [balanced, pixel-prior]
  seeds: 1
  longest_side: 32 # larger images are shrunk to this
  share_a_job: false # whether one job does all the trainings of an image set
  training:
    steps: 400 # or `epochs`, whichever is longer
    epochs: 0
    batch: 32
    learning_rate: 0.004
    widths: [16, 32]
    patch: 2
    blocks: 1
    mixture: 0 # Gaussians that give the U-Net a head start, which Tong et al. do not
    snapshots: 4 # the budgets at which the schedules are compared
  scoring: # changing these retrains nothing
    scored_images: 16
    curve_images: 6
    ode_steps: 24
    samples: 64
    sampler_steps: 100

smoke:
  longest_side: 8
  share_a_job: true
  training: { steps: 4, batch: 8, widths: [4, 8], snapshots: 2 }
  scoring: { scored_images: 4, curve_images: 2, ode_steps: 2, samples: 8, sampler_steps: 10 }

# The size of Tong et al., which needs a GPU. cpu.yaml, beside this file, is for a workstation.
paper:
  forms: [appendix, exact]
  seeds: 3
  training:
    steps: 1
    epochs: 100
    batch: 128
    learning_rate: 0.0001
    widths: [64, 128, 256]
    patch: 1
    snapshots: 5
  scoring: { scored_images: 256, curve_images: 64, samples: 500 }
