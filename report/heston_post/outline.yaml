title: Two published routes to the Heston posterior
part: barmaz
place: 10
captions:
  post_example: >-
    The example: a year simulated at the parameters of Barmaz (2026). Every method sees only the left panel.
  post_mclmc: >-
    MCLMC as Barmaz (2026) runs it, on the example. Left, its chain; right, its marginals
    over the grid filter's under each kernel. Where the line follows the grey density and not the
    blue one, the cause is the kernel, not the sampler. One year cannot show which kernel is biased;
    the repeats do.
  post_marginals: >-
    Marginals on the example, against the grid filter's. All use the reflected kernel. A sampler or
    an untempered hybrid should match the blue density; a flow alone can know only what its
    summaries tell it. Runs that did not converge are left out.
  post_paths: >-
    The smoothed variance on the example. The top row has the two published methods, MCLMC on the left
    and FFBSi on the right. The bottom row has the same pair aimed at one posterior, so the two
    should agree.
  post_final_variance: >-
    The last variance of the example, with the parameters integrated out. It pools the final
    particles of every draw, each weighted by its own weight and its draw's. Look for the long right
    tail, and for whether the grey interval holds the dashed truth.
  post_xi: >-
    The estimate of the volatility of variance under each kernel. A line joins the fits of one
    series. The left panel has no discretisation error, and in the right one the variance stays
    clear of zero.
  post_peaks: >-
    The height of peaks, on the top tenth of days. A point is one series and a bar is their mean.
    A calibrated smoother falls short on the days of
    highest true variance, but not on the days that it puts highest itself.
  post_flow_checks: >-
    Checks of the two flows. Top, ranks of the true parameter among the draws, over series from the
    prior: a calibrated curve stays in the grey band with probability 95%. Bottom, the effective
    share of draws on the example; the gap between the two curves is the cost of the filter's noise.
