"""Fit stochastic processes to one observed trajectory, and say how far to trust the fit."""

import lazy_loader

# The public names stand in __init__.pyi, so adding one changes no rule's code hash.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
