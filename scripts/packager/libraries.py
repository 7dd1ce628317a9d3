"""The third-party libraries for one target: conda-forge's builds where they suit, else built from Debian's source."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .shell import JOBS, WORK, Failure, emptied, kept, run
from .target import Target, conda_create

# Other builds of SQLite, and later ones of curl, bring ICU, which is large and slow to load.
PREBUILT = ["libcurl=8.18", "zeromq=4.3", "zlib", "bzip2", "liblzma-devel", "zstd"]
SQLITE = {"x86_64": "libsqlite=3.51.2=h0c1763c_0", "aarch64": "libsqlite=3.51.2=h022381a_0"}

# OpenSSL and Kerberos look for their settings below the prefix that they were installed to. No user can write here.
NOMINAL_PREFIX = "/opt/msprof-cluster"


@dataclass(frozen=True)
class Source:
    name: str  # of Debian's source package
    options: str  # CMake's definitions, or configure's flags
    is_compiled_in: bool = False


_ARCHIVE_OFF = (
    "OPENSSL NETTLE MBEDTLS LIBB2 LZ4 LZO LIBXML2 EXPAT PCREPOSIX ICONV ACL XATTR CNG TAR CPIO CAT TEST WERROR"
)

# conda-forge lacks most of these for aarch64, and its libarchive needs ICU and the GPL's LZO.
SOURCES = [
    Source("libarchive", " ".join(f"ENABLE_{feature}=OFF" for feature in _ARCHIVE_OFF.split())),
    Source("libmicrohttpd", "--disable-https --disable-curl --disable-doc --disable-examples --disable-static"),
    Source("libxlsxwriter", "BUILD_SHARED_LIBS=ON"),
    Source("jansson", "JANSSON_BUILD_DOCS=OFF JANSSON_EXAMPLES=OFF JANSSON_WITHOUT_TESTS=ON", is_compiled_in=True),
    Source(
        "msgpack-c", "BUILD_SHARED_LIBS=OFF MSGPACK_BUILD_EXAMPLES=OFF MSGPACK_BUILD_TESTS=OFF", is_compiled_in=True
    ),
    Source("xxhash", "", is_compiled_in=True),
]


@dataclass(frozen=True)
class Component:
    """Someone else's work, as the packages credit it."""

    name: str
    version: str
    origin: str
    licence: str
    licence_files: list[Path]
    libraries: list[Path]
    is_compiled_in: bool = False


def provide(target: Target) -> tuple[list[Path], list[Component]]:
    """Returns the prefixes to build against, and what is in them."""
    prebuilt, specs = target.work / "prebuilt", [*PREBUILT, SQLITE[target.name]]
    with ThreadPoolExecutor(JOBS) as pool:
        fetched = pool.submit(kept, WORK / "sources", [source.name for source in SOURCES], _fetch_sources)
        target.install_toolchain()
        kept(prebuilt, specs, lambda: _install_prebuilt(target, prebuilt, specs))
        fetched.result()
        built = list(pool.map(lambda source: _build(target, source, prebuilt), SOURCES))
    components = [*_prebuilt_components(prebuilt), *map(_built_component, SOURCES, built)]
    return [*built, prebuilt], components


def _install_prebuilt(target: Target, prefix: Path, specs: list[str]) -> None:
    conda_create(prefix, "--platform", target.conda_name, "--relocate-prefix", NOMINAL_PREFIX, *specs)
    # Only the package cache has the licences, and it may be cleaned.
    for record in (json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")):
        licences = Path(record["link"]["source"]) / "info/licenses"
        if licences.is_dir():
            shutil.copytree(licences, prefix / "share/licenses" / record["name"], dirs_exist_ok=True)


def _prebuilt_components(prefix: Path) -> list[Component]:
    components = []
    for record in (json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))):
        licences = {path for path in (prefix / "share/licenses" / record["name"]).rglob("*") if path.is_file()}
        licences |= {prefix / name for name in record["files"] if name.startswith("share/licenses/")}
        libraries = [prefix / name for name in record["files"] if re.fullmatch(r"lib/[^/]+\.so[.\d]*", name)]
        origin = f"conda-forge, build {record['build']}"
        name, version, licence = record["name"], record["version"], record["license"]
        components.append(Component(name, version, origin, licence, sorted(licences), libraries))
    return components


def _fetch_sources() -> None:
    """From the distribution's own archives, with lists of our own, so that the machine's apt stays as it is."""
    apt = emptied(WORK / "apt")
    (apt / "lists/partial").mkdir(parents=True)
    fields = "$(ORIGIN)|deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = run("apt-get", "indextargets", "--format", fields, "Identifier: Packages").splitlines()
    lines = {line for origin, line in (each.split("|") for each in targets) if origin in ("Debian", "Ubuntu")}
    if not lines:
        raise Failure("apt knows no archive of Debian or Ubuntu: run apt-get update")
    (apt / "sources.list").write_text("".join(f"{line}\n" for line in sorted(lines)))
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": ""}
    apt_get = ["apt-get", "-qq", *(f"-oDir::{name}={apt / place}" for name, place in places.items())]
    run(*apt_get, "update")
    run(*apt_get, "source", "--only-source", *(source.name for source in SOURCES), cwd=emptied(WORK / "sources"))


def _tree_of(source: Source) -> Path:
    return next(path for path in (WORK / "sources").glob(f"{source.name}-*") if path.is_dir())


def _version_of(source: Source) -> str:
    return (_tree_of(source) / "debian/changelog").read_text(errors="replace").split("(", 1)[1].split(")", 1)[0]


def _build(target: Target, source: Source, prebuilt: Path) -> Path:
    tree, prefix, options = _tree_of(source), target.work / "built" / source.name, source.options.split()

    def make() -> None:
        build = emptied(target.work / "building" / source.name)
        if not options:
            _install_header(tree, prefix, _version_of(source))
        elif options[0].startswith("--"):
            _configure_and_install(target, tree, build, [f"--prefix={prefix}", *options])
        else:
            common = [f"CMAKE_INSTALL_PREFIX={prefix}", "CMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG", "CMAKE_SKIP_RPATH=ON"]
            target.cmake(tree, build, [prebuilt], *common, *options)
            run("cmake", "--install", build)
        shutil.rmtree(build)

    return kept(prefix, (source, _version_of(source)), make)


def _configure_and_install(target: Target, tree: Path, build: Path, flags: list[str]) -> None:
    environment = target.environment() | {"CC": f"{shutil.which('ccache') or ''} {target.tool('gcc')}".strip()}
    environment["CFLAGS"] += " -O2"
    run(tree / "configure", f"--host={target.triplet}", *flags, cwd=build, env=environment)
    # Debian's patches leave the build files' times out of order, and make would run automake.
    skipped = [f"{tool}=:" for tool in ("ACLOCAL", "AUTOCONF", "AUTOMAKE", "AUTOHEADER")]
    run("make", f"-j{JOBS}", "install", *skipped, cwd=build, env=environment)


def _install_header(tree: Path, prefix: Path, version: str) -> None:
    """xxHash is used inline."""
    shutil.copy(tree / "xxhash.h", emptied(prefix / "include"))
    description = f"Name: xxhash\nDescription: xxhash.h\nVersion: {version}\nCflags: -I{prefix}/include\n"
    (emptied(prefix / "lib/pkgconfig") / "libxxhash.pc").write_text(description)


def _built_component(source: Source, prefix: Path) -> Component:
    tree = _tree_of(source)
    texts = [path for path in sorted(tree.iterdir()) if re.match("COPYING|LICEN[CS]E|NOTICE", path.name.upper())]
    notice = tree / "debian/copyright"
    first = re.search(r"^Files: \*\s.*?^License: ([^\n]+)", notice.read_text(errors="replace"), re.M | re.S)
    licence = first[1] if first else "see its files"
    libraries = sorted(prefix.glob("lib/*.so*"))
    origin = "the distribution's source package"
    return Component(
        source.name, _version_of(source), origin, licence, [*texts, notice], libraries, source.is_compiled_in
    )
