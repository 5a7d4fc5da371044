- id: ratio_more_paths
  source: Tong et al. (2022), C.3 and Figure 10
  claim: The ratio estimate nears the true h(t) as paths are added.
  published: shown in a figure
  measure: RMSE with 20 paths over RMSE with one.
  at_most: 0.9
- id: ratio_converges
  source: Tong et al. (2022), C.2
  claim: The ratio estimator converges to h(t), read with a window that grows with the grid.
  published: almost sure convergence
  measure: RMSE at 12,800 steps with a window of 80 over RMSE at 200 steps with a window of 10.
  at_most: 0.5
- id: ratio_converges_fixed_window
  source: Tong et al. (2022), C.2
  claim: The ratio estimator converges to h(t), read with Tong et al.'s fixed window of 10.
  published: almost sure convergence
  measure: RMSE at 12,800 steps over RMSE at 200 steps.
  at_most: 0.5
