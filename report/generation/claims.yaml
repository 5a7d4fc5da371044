- id: score_decreasing_mnist
  headline: A falling h(t) models MNIST better
  unit: bits less those of H = 1/2
  source: Tong et al. (2022), C.5
  claim: On MNIST, a decreasing Hurst schedule has a better likelihood than H = 1/2.
  published: stated without a number
  measure: Held-out bits per dimension minus those of H = 1/2, paired by seed and image.
  at_most: 0
- id: score_beats_increasing_mnist
  source: Tong et al. (2022), C.5
  claim: On MNIST, a decreasing Hurst schedule has a better likelihood than an increasing one.
  published: stated without a number
  measure: Held-out bits per dimension minus those of the increasing schedule, paired by seed and image.
  at_most: 0
- id: score_decreasing_fashion
  source: Tong et al. (2022), C.5 and Figure 21
  claim: On Fashion-MNIST, a decreasing Hurst schedule has a better likelihood than H = 1/2.
  published: shown in a figure
  measure: Held-out bits per dimension minus those of H = 1/2, paired by seed and image.
  at_most: 0
- id: score_during_training_fashion
  source: Tong et al. (2022), Figure 21
  claim: On Fashion-MNIST, the decreasing schedule is also ahead during training.
  published: shown in a figure
  measure: Held-out bits per dimension minus those of H = 1/2, averaged over the snapshots.
  at_most: 0
- id: score_backward_decreasing_mnist
  source: Tong et al. (2022), Figure 19
  claim: The backward process turns noise into digits under the decreasing schedule.
  published: shown in a figure
  measure: &told_apart >-
    The share of samples, or of held-out images if that is larger, whose nearest neighbour is of
    their own kind. Chance is 0.5.
  at_most: 0.75
- id: score_backward_increasing_mnist
  source: Tong et al. (2022), Figure 20
  claim: The backward process turns noise into digits under the increasing schedule.
  published: shown in a figure
  measure: *told_apart
  at_most: 0.75
- id: score_backward_decreasing_fashion
  source: Tong et al. (2022), Figure 22
  claim: The backward process turns noise into clothes under the decreasing schedule.
  published: shown in a figure
  measure: *told_apart
  at_most: 0.75
- id: score_similar_form
  source: Tong et al. (2022), C.5
  claim: The SDE with the residual variance in its drift perturbs images much as the fractional SDE does.
  published: a similar form
  measure: The largest ratio between the two forms' noise levels while both are below 10.
  at_most: 2
- id: score_nu_vanishes
  source: Tong et al. (2022), C.5
  claim: >-
    The sparse GP's mean drops out of the perturbation, read with the published code's inducing
    times after the horizon.
  published: its expectation is zero
  measure: &share Its mean share of the noise's variance in a step, under the worse schedule.
  at_most: 0.05
- id: score_nu_vanishes_inside
  source: Tong et al. (2022), C.1 and C.5
  claim: >-
    The sparse GP's mean drops out of the perturbation, read with Tong et al.'s 70 inducing times
    within the horizon.
  published: its expectation is zero
  measure: *share
  at_most: 0.05
- id: score_keeps_dependence
  source: Tong et al. (2022), C.5
  claim: Early in the decreasing schedule, the perturbation keeps the dependence between steps.
  published: given as the reason for its lead
  measure: >-
    The correlation of two steps' noise at t = 0.1, with the published code's inducing times, over
    that of fractional noise.
  at_least: 0.5
- id: score_rough_is_faster
  source: Tong et al. (2022), C.5
  claim: Rough noise at the end of the decreasing schedule speeds the perturbation.
  published: stated without a number
  measure: The variance added in the last step, over that under H = 1/2.
  at_least: 1
- id: score_ends_gaussian
  source: Tong et al. (2022), C.5
  claim: At the end of the perturbation, images are close to Gaussian noise.
  published: stated without a number
  measure: The share of the image that is left at t = 1, under the worse schedule.
  at_most: 0.01
