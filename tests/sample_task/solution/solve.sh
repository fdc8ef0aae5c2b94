#!/usr/bin/env bash
echo hello >/app/greeting
sc service deploy web --env prod --source /app
