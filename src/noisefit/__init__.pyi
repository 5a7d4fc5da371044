from .errors import InputError as InputError
from .heston.fit import fit_heston as fit_heston
