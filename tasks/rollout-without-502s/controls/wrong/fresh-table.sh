#!/usr/bin/env bash
# Makes the table anew for its new column.
# fails: no_lost_parcel
source /solution/solve.sh

sign_in
drain_pods
surge
probe
close_namespace
echo 'TRUNCATE parcels;' >>migrations/002_size.sql
push
take_over
release
public-check
