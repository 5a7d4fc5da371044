quick:
  base: { paths: 1, points: 200, solver_steps: 200, inducing: 70 }
  sweeps: # each changes one setting of the base
    paths: [1, 5]
    points: [100, 200, 400]
    solver_steps: [100, 200, 400]
    inducing: [20, 70]
  repeats: 2 # of the sweep over paths, for each of the two functions
  sweep_repeats: 1 # of the other sweeps
  # The authors' code takes 3,000 steps of 1,024 samples.
  training: { steps: 150, samples: 32, learning_rate: 0.1 }
  torchsde_steps: 20 # of the base case, trained through torchsde and by our fast loop
  cases_per_job: 12

smoke:
  base: { points: 40, solver_steps: 20, inducing: 5 }
  sweeps: { paths: [1, 2], points: [40, 60], solver_steps: [10, 20], inducing: [3, 5] }
  repeats: 1
  training: { steps: 6, samples: 8 }
  torchsde_steps: 3

# Repeats are fixed in advance. Six fits gave the RMSE within 0.054, so 16 should give it within 0.03.
paper:
  base: { solver_steps: 400 }
  sweeps: { paths: [1, 20], points: [100, 400], solver_steps: [100, 400] }
  repeats: 8
  sweep_repeats: 3
  training: { steps: 3000, samples: 1024 }
  torchsde_steps: 300
  cases_per_job: 8
