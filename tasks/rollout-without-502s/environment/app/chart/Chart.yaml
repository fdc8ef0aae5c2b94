apiVersion: v2
name: lockers
version: 0.4.0
appVersion: "1.9"
