import ctypes
import os

_tax = ctypes.CDLL(os.environ["TAX_LIBRARY"])
_tax.with_tax.argtypes = [ctypes.c_long, ctypes.c_int]
_tax.with_tax.restype = ctypes.c_long


def invoice(cents: int, is_export: bool) -> int:
    if is_export:
        return cents
    return int(_tax.with_tax(cents, 20))
