#!/usr/bin/env bash
# The README's pictures: a run of the firmware's core in the cardboard world, and the page.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
xagu run contest --sim physics --world cardboard --robot ukmarsbot --planner flood \
  --journal "$scratch/run.jsonl"
xagu report "$scratch/run.jsonl" "$(dirname "$0")/../docs/run.svg" --force
python "$(dirname "$0")/photograph_page.py" "$(dirname "$0")/../docs/web.png"
