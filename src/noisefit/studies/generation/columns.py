"""The tables that scoring writes and the summary reads."""

# Under H = 1/2 the forms are one model, whose `form` is "both".
KEYS = ["form", "schedule", "repeat"]
COLUMNS = {
    "facts": [
        "steps",
        "training_images",
        "parameters",
        "solver_error",
        "samples",
        "told_apart",
        "histogram_bits",
        "failure",
    ],
    "bits": ["step", "image", "bits"],
    "losses": ["step", "loss"],
    "pictures": ["kind", "time", "height", "width", "pixels"],
}
