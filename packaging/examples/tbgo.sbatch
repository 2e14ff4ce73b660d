#!/bin/sh
# Usage: sbatch tbgo.sbatch LOGDIR
# Then run `tbgo list` on the login node, for the ssh command and the link.
#SBATCH --job-name=tbgo
#SBATCH --output=tbgo-%j.out
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=8:00:00

exec tbgo --bind_all --logdir "$1"
