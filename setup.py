"""Compiles each module that has a .pxd beside it. Without a C compiler, they run as Python."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("workers")

extensions = cythonize(
    [
        Extension(
            ".".join(types.relative_to(SOURCE).with_suffix("").parts),
            [str(types.with_suffix(".py"))],
            # A fused multiply-add rounds differently, and workers of any make must agree.
            extra_compile_args=["-O2", "-ftree-vectorize", "-g0", "-ffp-contract=off"],
        )
        for types in sorted(SOURCE.rglob("*.pxd"))
    ],
    build_dir="build",
    include_path=[str(SOURCE)],
    compiler_directives={
        "annotation_typing": False,
        "infer_types": True,
        "initializedcheck": False,
    },
)
for extension in extensions:
    extension.optional = True  # cythonize does not pass this on

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
