"""The libraries that the program links or loads, and how each kind of package provides them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    """The tarball carries them all. The .deb and the .rpm carry those that they do not declare."""

    file: str  # as the program asks for it
    deb: str | None = None
    rpm: str | None = None

    @property
    def stem(self) -> str:
        return stem_of(self.file)


def stem_of(file: str) -> str:
    return file.split(".so")[0]


def _rpm(*sonames: str) -> str:
    """By soname, since each distribution has its own names for the packages."""
    capabilities = [f"{soname}()(64bit)" for soname in sonames]
    return capabilities[0] if len(capabilities) == 1 else f"({' or '.join(capabilities)})"


LIBRARIES = [
    # SQLite writes the results and runs users' SQL, and RHEL 8's is from 2018.
    Library("libsqlite3.so.0"),
    # Few RPM distributions have it, and each Debian release has it under another name.
    Library("libxlsxwriter.so.4"),
    Library("libz.so.1", "zlib1g (>= 1:1.2.11)", _rpm("libz.so.1")),
    Library("libzmq.so.5", "libzmq5 (>= 4.2)", _rpm("libzmq.so.5")),
    Library("libarchive.so.13", "libarchive13 | libarchive13t64", _rpm("libarchive.so.13")),
    Library("libcurl.so.4", "libcurl4 | libcurl4t64", _rpm("libcurl.so.4")),
    Library("libsodium.so.23", "libsodium23 | libsodium26", _rpm("libsodium.so.23", "libsodium.so.26")),
    Library("libmicrohttpd.so.12", "libmicrohttpd12 | libmicrohttpd12t64", _rpm("libmicrohttpd.so.12")),
]

# Other names that the program tries for one of those.
ALIASES = {"libcurl-gnutls"}

# Every machine has these, in the version that goes with its loader.
GLIBC_STEMS = {"libc", "libm", "libdl", "libpthread", "librt", "libresolv", "ld-linux-x86-64", "ld-linux-aarch64"}
