from numba import njit

from cards_env.core.kernels import KERNEL_OPTIONS

exact_kernel = njit(**KERNEL_OPTIONS | {"fastmath": False})
