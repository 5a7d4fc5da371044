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

datasets:
  wti: false
  sp500_volatility: false
