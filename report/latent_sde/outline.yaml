title: Learning the Hurst function with a latent SDE
part: tong
place: 30
captions:
  latent_examples: >-
    Learnt against true Hurst functions, after Tong et al.'s Figures 10 and 11. Rows are their two
    functions, and columns add paths; all methods see the same paths. Look for which curves
    follow the dashed truth. A fit that failed has no curve.
  latent_sweeps: >-
    The error of the learnt Hurst function, and the posterior's log-likelihood, as one setting
    changes. The lower panel for points is their Figure 9. A flat line means that the setting
    does not matter. Bars are 95% intervals. A marker without one rests on too few fits, so
    its jumps may be chance.
