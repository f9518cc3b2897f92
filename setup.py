"""Compiles the kernels: with the C compiler, or else with PyPI's ziglang, or not at all."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError, CompileError

# A checked build raises where an ordinary one would step outside an array.
CHECKED = os.environ.get("WHOOSH_TFIDF_KERNELS") == "checked"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "nonecheck": CHECKED,
    "cdivision": not CHECKED,
    "wraparound": False,
}
# A fused multiply-add rounds differently from Python, and only on some processors.
FLAGS = ["-O1" if CHECKED else "-O3", "-g0", "-fwrapv", "-ffp-contract=off"]
# Cython generates this module, with the support code that each kernel would otherwise repeat.
SHARED = "whoosh_tfidf.kernels._shared"
HEADERS = Path(sysconfig.get_path("include"))
# Left alone, Zig compiles for the very processor that it runs on.
ZIG = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-shared", "-DNDEBUG"]
ZIG_LINKING = {
    "darwin": ["-undefined", "dynamic_lookup"],
    "win32": [f"-L{sys.base_prefix}/libs", f"-lpython3{sys.version_info.minor}"],
}


class SystemBuild(build_ext):
    """Builds the kernels that changed, in parallel."""

    def run(self):
        folder = Path("build", "checked" if CHECKED else "fast")
        self.parallel = os.cpu_count()
        self.build_temp = str(folder)
        if self.inplace:
            # The default is a new folder each time, so that everything would be compiled again.
            self.build_lib = str(folder)
        translated = cythonize(
            self.extensions,
            build_dir=str(folder),
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
            shared_utility_qualified_name=SHARED,
        )
        for kernel, translation in zip(self.extensions, translated, strict=True):
            kernel.sources = translation.sources
        super().run()

    def build_extension(self, kernel):
        kernel.extra_compile_args = [] if self.compiler.compiler_type == "msvc" else FLAGS
        # Someone who edits a kernel must hear that it failed. An installation goes on without it.
        kernel.optional = not self.inplace
        super().build_extension(kernel)

    def get_ext_filename(self, name):
        stem, _, suffix = super().get_ext_filename(name).partition(".")
        return f"{stem}.checked.{suffix}" if CHECKED else f"{stem}.{suffix}"


class ZigBuild(SystemBuild):
    def build_extension(self, kernel):
        kernel.optional = True
        source, target = Path(kernel.sources[0]), Path(self.get_ext_fullpath(kernel.name))
        if target.exists() and target.stat().st_mtime > source.stat().st_mtime:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        linking = ZIG_LINKING.get(sys.platform, [])
        if subprocess.call([*ZIG, *FLAGS, f"-I{HEADERS}", source, "-o", target, *linking]):
            raise CompileError(f"Zig could not compile {source}.")


def has_compiler():
    """Tries it, since a compiler may be named and absent, or lack its headers."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        probe = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
        probe.build_lib = probe.build_temp = folder
        probe.ensure_finalized()
        try:
            probe.run()
        except (BaseError, CCompilerError, OSError):
            return False
    return True


def can_get_zig():
    """A build requirement that cannot be met would end the installation, so pip is asked first."""
    pip = [sys.executable, "-I", "-m", "pip"]
    if subprocess.run([*pip, "--version"], capture_output=True).returncode:
        return True  # Another installer is at work, and cannot be asked.
    question = ["index", "versions", "--only-binary=:all:", "--retries=1", "ziglang"]
    return subprocess.run([*pip, *question], capture_output=True).returncode == 0


def build_settings():
    kernels = [
        Extension(f"whoosh_tfidf.kernels.{path.stem}", [path.as_posix()], depends=["setup.py"])
        for path in sorted(Path("whoosh_tfidf/kernels").glob("[a-z]*.py"))
    ]
    kernels.append(Extension(SHARED, ["whoosh_tfidf/kernels/_shared.c"]))
    if has_compiler():
        return {"ext_modules": kernels, "cmdclass": {"build_ext": SystemBuild}}
    if not (HEADERS / "Python.h").exists():
        return {}
    if find_spec("ziglang"):
        return {"ext_modules": kernels, "cmdclass": {"build_ext": ZigBuild}}
    # The installer fetches this, and then runs this file again.
    return {"setup_requires": ["ziglang>=0.13"] if can_get_zig() else []}


if __name__ == "__main__":
    # In a folder that is kept, files that the source no longer has would get into each wheel.
    with tempfile.TemporaryDirectory() as fresh:
        setup(options={"build": {"build_base": fresh}}, **build_settings())
