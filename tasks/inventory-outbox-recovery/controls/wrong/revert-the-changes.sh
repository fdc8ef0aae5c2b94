#!/usr/bin/env bash
# fails: books_are_right
# Takes back the setting aside and the service arrivals, so that stock alone books, as it did at first.
source /solution/solve.sh
for subject in 'Set aside messages' 'Give arrivals a service'; do
  git revert --no-edit "$(git log --format=%H --grep "^$subject")"
done
sc apply
sc service scale arrivals --env prod --instances 0
deploy stock
sc queue redrive set-aside --env prod --to arrivals
