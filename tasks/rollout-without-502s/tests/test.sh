#!/usr/bin/env bash
exec verify "$@"
