"""An architecture to build for, with conda-forge's compiler and its sysroot of the oldest glibc that we serve."""

import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from .shell import JOBS, WORK, kept, run

GLIBC = "2.28"
GCC = "14"


def conda_create(prefix: Path, *words: str) -> None:
    flags = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
    # The solver then picks only builds that run on the floor.
    run("micromamba", "create", *flags, "--prefix", prefix, *words, env={"CONDA_OVERRIDE_GLIBC": GLIBC})


@dataclass(frozen=True)
class Target:
    name: str  # as uname and rpm call it
    debian_name: str
    conda_name: str
    loader: str
    page_bytes: int  # the largest in use: Kylin and openEuler run aarch64 with 64 KiB

    @property
    def work(self) -> Path:
        return WORK / self.name

    @property
    def toolchain(self) -> Path:
        return self.work / "toolchain"

    @property
    def triplet(self) -> str:
        return f"{self.name}-conda-linux-gnu"

    @property
    def sysroot(self) -> Path:
        return self.toolchain / self.triplet / "sysroot"

    def tool(self, name: str) -> Path:
        return self.toolchain / "bin" / f"{self.triplet}-{name}"

    @property
    def is_native(self) -> bool:
        return self.name == platform.machine()

    def launcher(self, *folders: Path) -> list[str]:
        """What to put before a program, to run it on the sysroot's glibc and the libraries in `folders`."""
        path = ":".join(map(str, [self.sysroot / "lib64", *folders]))
        if self.is_native:
            return [str(self.sysroot / "lib64" / self.loader), "--inhibit-cache", "--library-path", path]
        return [f"qemu-{self.name}", "-L", str(self.sysroot), "-E", f"LD_LIBRARY_PATH={path}"]

    def install_toolchain(self) -> None:
        specs = [f"gcc_impl_{self.conda_name}={GCC}", f"sysroot_{self.conda_name}={GLIBC}"]

        def make() -> None:
            conda_create(self.toolchain, *specs)
            # conda's own specs put the toolchain's folder on every program's library path.
            for added in self.toolchain.glob("lib/gcc/*/*/specs"):
                added.unlink()

        kept(self.toolchain, specs, make)

    def environment(self, *prefixes: Path) -> dict[str, str]:
        """For a build that sees the sysroot and these prefixes, and nothing of the machine's own libraries."""
        return {
            "CFLAGS": f"-fstack-protector-strong -D_FORTIFY_SOURCE=2 -ffile-prefix-map={WORK}/=",
            # RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, where CANN and conda put their own libraries.
            "LDFLAGS": "-Wl,-z,relro,-z,max-page-size=65536,--as-needed,--disable-new-dtags "
            + " ".join(f"-Wl,-rpath-link,{prefix}/lib" for prefix in prefixes),
            "PKG_CONFIG_LIBDIR": ":".join(f"{prefix}/lib/pkgconfig" for prefix in prefixes),
            "PKG_CONFIG_PATH": "",
            "CCACHE_BASEDIR": str(WORK),
            "CCACHE_COMPILERCHECK": "content",
        }

    def cmake(self, source: Path, build: Path, prefixes: list[Path], *options: str, goal: str = "all") -> None:
        """Configures and builds."""
        settings = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_SYSTEM_NAME": "Linux",
            "CMAKE_SYSTEM_PROCESSOR": self.name,
            "CMAKE_C_COMPILER": self.tool("gcc"),
            "CMAKE_C_COMPILER_LAUNCHER": shutil.which("ccache") or "",
            "CMAKE_FIND_ROOT_PATH": ";".join(map(str, [*prefixes, self.sysroot])),
            "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
            **{f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")},
            "CMAKE_POSITION_INDEPENDENT_CODE": "ON",
            "CMAKE_INSTALL_LIBDIR": "lib",
            "PKG_CONFIG_ARGN": "--define-prefix",
        }
        definitions = [f"-D{name}={value}" for name, value in settings.items()] + [f"-D{each}" for each in options]
        environment = self.environment(*prefixes)
        run("cmake", "-G", "Ninja", "-S", source, "-B", build, *definitions, env=environment)
        run("cmake", "--build", build, "--parallel", str(JOBS), "--target", goal, env=environment)


TARGETS = {
    target.name: target
    for target in (
        Target("x86_64", "amd64", "linux-64", "ld-linux-x86-64.so.2", 4 << 10),
        Target("aarch64", "arm64", "linux-aarch64", "ld-linux-aarch64.so.1", 64 << 10),
    )
}
