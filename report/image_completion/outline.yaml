title: Completing images
part: dbpt
place: 20
captions:
  completions: >-
    Images, their observed pixels, and each model's predictive mean. Hidden pixels are blue. These are
    the first images that were scored, drawn at random with the classes in turn. Compare each row
    with the truth at its edges and thin strokes.
  pixel_sweep: >-
    The mean quality of completions as more pixels are observed. Images are the same throughout, and
    each mask includes the smaller ones. A single marker is a model that this run left out of the
    sweep.
  cnp_on_nines: >-
    Sevens, as completed by a CNP that learned from nines alone and by one that also saw other
    sevens. Hidden pixels are blue. The observed pixels are not put back, so each picture is the
    network's own. See whether a seven gains a loop.
