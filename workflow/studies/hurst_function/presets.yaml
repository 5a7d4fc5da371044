quick:
  steps: 200
  paths: [1, 5, 20]
  repeats: 10 # for each of the two functions

smoke:
  steps: 80
  paths: [1, 5]
  repeats: 2

paper:
  paths: [1, 5, 10, 20]
  repeats: 100
