title: Sampling fractional noise
part: tong
place: 10
captions:
  fbm_paths: >-
    Standard fractional Brownian motion at three values of H. The same random numbers drive each
    panel, so only the memory differs: a small :math:`H` gives jagged paths that stay near zero, and
    a large one gives smooth paths that drift apart.
  mbm_paths: >-
    Multifractional paths that turn from smooth to rough halfway. For a sampler with the right law,
    the dashed lines follow the edges of the grey range. Compare the panels after :math:`t = 1`.
  sampler_errors: >-
    Each approximate sampler's covariance error against H, on a logarithmic scale. Lower is better.
    A sampler can be close on paths and far off on increments, which are what drives an SDE, so read
    both panels. The two exact samplers are in the table.
  sampler_refinement: >-
    The variance at the last time as the solver's step shrinks and the inducing points stay fixed. A
    consistent sampler stays at 1 or moves towards it.
  eigenvalues: >-
    Eigenvalues of the covariance of fBm, beside those of a squared-exponential kernel. The left
    panel is Figure 8 of Tong et al. The right one is for increments, which are what the sparse GP has
    to represent: the variance to the right of the vertical line is beyond its inducing points.
