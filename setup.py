"""Compiles the kernels."""

from Cython.Build import cythonize
from setuptools import Extension, setup

kernels = Extension("*", ["whoosh_tfidf/kernels/[a-z]*.py"], extra_compile_args=["-O3", "-g0"])
unchecked = {
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}

setup(
    packages=["whoosh_tfidf"],
    ext_modules=cythonize([kernels], build_dir="build", compiler_directives=unchecked),
)
