# A claim holds if its whole interval lies within `at_least` and `at_most`. The DBPT paper gives no
# tolerances, so these are ours.
- id: dbpt_pointwise_schwefel
  headline: DBPT optimises Schwefel best
  unit: lead in regret
  source: Noise-to-Process, 4.4
  claim: DBPT is the best surrogate for optimising the Schwefel
    function.
  published: shown in a figure
  measure: Mean regret of the best of the DBPT paper's six baselines, less its own.
  at_least: 0
- id: dbpt_pointwise_rastrigin
  headline: DBPT optimises Rastrigin best
  unit: lead in regret
  source: Noise-to-Process, 4.4
  claim: DBPT is the best surrogate for optimising the Rastrigin
    function.
  published: shown in a figure
  measure: Mean regret of the best of the DBPT paper's six baselines, less its own.
  at_least: 0
- id: gp_optimises_worse
  source: Noise-to-Process, 4.4
  claim: The GP is a poorer surrogate than DBPT.
  published: shown in a figure
  measure: Its mean regret less DBPT's, as a share of random search's, over both functions.
  at_least: 0
- id: markov_optimises_worse
  source: Noise-to-Process, 4.4
  claim: The Markov model is a poorer surrogate than DBPT.
  published: shown in a figure
  measure: Its mean regret less DBPT's, as a share of random search's, over both functions.
  at_least: 0
- id: cnp_optimises_worse
  source: Noise-to-Process, 4.4
  claim: The CNP is a poorer surrogate than DBPT.
  published: shown in a figure
  measure: Its mean regret less DBPT's, as a share of random search's, over both functions.
  at_least: 0
- id: sde_matching_optimises_worse
  source: Noise-to-Process, 4.4
  claim: SDE Matching is a poorer surrogate than DBPT.
  published: shown in a figure
  measure: Its mean regret less DBPT's, as a share of random search's, over both functions.
  at_least: 0
- id: dkl_rastrigin
  source: Noise-to-Process, 4.4
  claim: Deep kernel learning is a strong surrogate for the Rastrigin function.
  published: shown in a figure
  measure: Mean regret of the GP less its own.
  at_least: 0
