- id: stocks_best_train_nll
  headline: A learnt h(t) fits stocks best
  unit: NLL less the rivals'
  source: Tong et al. (2022), Figure 12
  claim: With a learnt h(t), the latent SDE has the best train NLL on AAPL, AMZN, GOOGL and MSFT.
  published: shown in a figure
  measure: >-
    The posterior's NLL a day with a learnt h(t), less the better of those with a constant H and
    with H = 1/2, as a mean over the stocks. The interval is over seeds of the authors' variant.
    The rivals, dates and scaling are our choice.
  at_most: 0
