"""Compile every Cython kernel; the rest of the build is declared in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Without fused multiply-adds, a score does not depend on the instructions that the compiler may use.
LEVEL = os.environ.get("SEARN_OPTIMISE", "3")  # lowered by `make check-wheel`
FLAGS = [] if os.name == "nt" else [f"-O{LEVEL}", "-g0", "-ffp-contract=off"]
SANITIZER = ["-fsanitize=address"] if os.environ.get("SEARN_SANITIZE") else []  # set by `make sanitize`
if SANITIZER:
    FLAGS += ["-O1", "-g1", "-fno-omit-frame-pointer", *SANITIZER]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    # Kernels are neither pickled nor inspected, and the code for both takes long to compile.
    "auto_pickle": False,
    "binding": False,
}
# Cython's code for memoryviews is compiled once, into this module, and all kernels import it.
SHARED = "searncli.runtime._cython"


def extension(name, sources):
    return Extension(name, sources, extra_compile_args=FLAGS, extra_link_args=SANITIZER)


kernels = [
    extension(".".join(path.with_suffix("").parts[1:]), [path.as_posix()])
    for path in sorted(Path("src").rglob("*.pyx"))
]
setup(
    ext_modules=cythonize(
        [extension(SHARED, []), *kernels],
        build_dir="build",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
