#!/usr/bin/env bash
# Writes simulated lidar cases that are hard in one way each, for `changedet eval`.
#   usage: hard_cases.sh CHANGEDET FOLDER [FIRST_SEED]
set -euo pipefail
changedet=$1 folder=$2 seed=${3:-100}

simulate() {
  local name=$1 repeat
  shift
  for repeat in a b; do
    "$changedet" simulate -o "$folder/$name-$repeat" --seed $((seed++)) --appeared 7 \
      --disappeared 4 --position-error 1 --yaw-error 2 "$@"
  done
}

simulate beams16 --lidar 16
simulate beams64 --lidar 64
simulate rosette --lidar rosette --spacing 1
simulate wind --wind 0.15
simulate rough --hills 2 --roughness 0.15 --slope 0.08
simulate opposite --opposite
simulate mount --mount-shift 0.6
simulate rain --rain 0.01
simulate dust --dust 0.05
simulate traffic --movers 4 --body
simulate slow --spacing 0.15 --length 12 --wind 0.1
