quick:
  steps: 200 # the grid of Tong et al. on [0, 2]
  paths: 5 # drawn in each panel of sample paths
  hurst: [0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.55, 0.6, 0.7, 0.8, 0.9, 0.95]
  refinement: [100, 200, 400, 800] # steps, with the inducing points fixed

smoke:
  steps: 100
  paths: 2
  hurst: [0.3, 0.7]
  refinement: [100, 200]

paper:
  refinement: [100, 200, 400, 1000]
