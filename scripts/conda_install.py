"""Installs conda-forge packages where there is no conda: conda_install.py PREFIX SPEC..."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str, *specs: str) -> None:
    machine = VirtualPackage.detect()
    records = await solve(["conda-forge"], specs, virtual_packages=machine)
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
