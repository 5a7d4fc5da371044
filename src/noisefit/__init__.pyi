from .data.reader import read_series as read_series
from .errors import InputError as InputError
from .fractional.hurst.estimate import HurstEstimate as HurstEstimate
from .fractional.hurst.estimate import estimate_hurst as estimate_hurst
from .fractional.hurst.function import estimate_hurst_function as estimate_hurst_function
from .fractional.simulate import fbm as fbm
from .fractional.simulate import fgn as fgn
from .fractional.simulate import mbm as mbm
