#!/bin/sh
# Puts a MinIO server at .tools/minio: the one on PATH, else conda-forge's, else one built from source.
set -eu

tools=$PWD/.tools
mkdir -p "$tools"
if installed=$(command -v minio); then
	ln -sf "$installed" "$tools/minio"
elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
	"$conda" create --quiet --yes --prefix "$tools/minio-server" --channel conda-forge minio-server
	ln -sf minio-server/bin/minio "$tools/minio"
else
	GOBIN=$tools go install github.com/minio/minio@v0.0.0-20260212201848-7aac2a2c5b7c
fi
