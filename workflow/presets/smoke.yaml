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

datasets:
  wti: false
  sp500_volatility: false
