quick:
  skip: [] # ids of price series to leave out
  last: 0 # rows used from the end of each series; 0 for all
  ess: 150 # independent draws that each fit aims for
  forecast_days: 10
  models: [elastic-skew-t, heston, garch-t, gjr-t, gjr-skew-t] # the first against the rest
  refit_every: 252 # returns between the backtests' refits
  choice: { last: 0, refit_every: 504 } # of the forecasting model, up to 2008
  calibration: { simulations: 60, days: 126, ess: 100 } # for each of two priors

smoke:
  skip: [nasdaq]
  last: 760
  refit_every: 300
  ess: 20
  choice: { last: 260 }
  calibration: { simulations: 3, days: 40, ess: 20 }

paper:
  ess: 2000
  refit_every: 21
  choice: { refit_every: 252 }
  calibration: { simulations: 1000, days: 252, ess: 400 }
