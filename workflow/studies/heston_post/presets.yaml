quick:
  steps: 252 # the year of returns in Barmaz (2026)
  repeats: 12 # simulated series; the first is the example
  samplers: [mclmc-post, mclmc]
  sampled_repeats: 12 # series that mclmc-post is run on
  mclmc_steps: 20000 # of mclmc-post, as published
  compared_repeats: 1 # series that the other samplers are run on
  series_in_a_job: 20 # mclmc-post runs them as one batch
  chains: { chains: 2, warmup: 200, draws: 800, most_draws: 8000, halvings: 2 } # the others
  training: { simulations: 30000, updates: 2000, batch: 256 }
  hybrid: { draws: 500, particles: 128, example_particles: 2048, calibration: 200 }
  low_xi: { steps: 1000, repeats: 12 } # for each of three cases

smoke:
  steps: 60
  repeats: 2
  samplers: [mclmc-post]
  mclmc_steps: 500
  chains: { chains: 2, warmup: 20, draws: 50, most_draws: 50, halvings: 1 }
  training: { simulations: 2000, updates: 50 }
  hybrid: { draws: 50, particles: 32, example_particles: 32, calibration: 10 }
  low_xi: { steps: 60, repeats: 2 }

# Repeats are fixed in advance. Over 12 series the closest claims, on the RMSE and on the 80% band,
# lay 0.02 from their limits with sds of 0.13 and 0.11. 300 give half-widths of 0.015 and 0.012.
paper:
  repeats: 300
  samplers: [mclmc-post, mclmc-centred, nuts-centred, mclmc, adjusted-mclmc, nuts]
  sampled_repeats: 300
  compared_repeats: 4
  series_in_a_job: 50
  chains: { warmup: 400, draws: 1000, most_draws: 4000 }
  training: { simulations: 500000, updates: 20000, batch: 512 }
  hybrid: { particles: 2048, calibration: 2000 }
  low_xi: { repeats: 100 }
