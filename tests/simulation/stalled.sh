#!/bin/bash
# A command gets to its end while its recorder is stopped, and the session says what it lacks.
set -eu
export PATH=$1:$PATH LC_ALL=C.UTF-8
folder=$(mktemp -d)
cd "$folder"
mkfifo started gate finished

flamewatch-cli record -o s --caches 32K,256K,4M -- \
  sh -c 'echo >started; read -r word <gate; seq 20 | xargs -I{} ls -l /usr/bin >/dev/null
         echo >finished' &
recorder=$!
trap 'kill -CONT $recorder 2>/dev/null || true; rm -rf "$folder"' EXIT

read -r <started
kill -STOP $recorder
echo >gate
timeout 200 cat finished >&2
kill -CONT $recorder
wait $recorder
flamewatch-cli report s | grep 'The rest of the run is missing' >&2
printf 'ok 1 a command outlives a stalled recorder\n1..1\n'
