#!/bin/sh
# Usage: wheel.sh PROGRAM OS/ARCH VERSION FOLDER
# Builds the Python package with the program inside, for one platform. Needs Python with build,
# setuptools and wheel.
set -eu
program=$1 platform=$2 version=$3 folder=$4

# The program is static, so one wheel suits both of Linux's C libraries. Go needs macOS 12.
case $platform in
linux/amd64) tag=manylinux2014_x86_64.musllinux_1_1_x86_64 ;;
linux/arm64) tag=manylinux2014_aarch64.musllinux_1_1_aarch64 ;;
darwin/amd64) tag=macosx_12_0_x86_64 ;;
darwin/arm64) tag=macosx_12_0_arm64 ;;
windows/amd64) tag=win_amd64 ;;
windows/arm64) tag=win_arm64 ;;
esac

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp -R python/. LICENSE "$work"
mkdir -p "$work/montemesh/bin"
cp "$program" "$work/montemesh/bin/"
{
	sed "s/^version = .*/version = \"$version\"/" python/pyproject.toml
	printf '\n[project.scripts]\nmontemesh = "montemesh.__main__:main"\n'
} >"$work/pyproject.toml"

python -m build --wheel --no-isolation --outdir "$work/out" "$work" >/dev/null
python -m wheel tags --remove --platform-tag "$tag" "$work"/out/*.whl
mv "$work"/out/*.whl "$folder"
