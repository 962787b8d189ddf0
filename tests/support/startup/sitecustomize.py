"""Python runs this first in the processes that tests start. Hashing one password would take half a second."""

import hashlib

_pbkdf2_hmac = hashlib.pbkdf2_hmac


def _one_round(name, password, salt, iterations, dklen=None):
    return _pbkdf2_hmac(name, password, salt, 1, dklen)


hashlib.pbkdf2_hmac = _one_round
