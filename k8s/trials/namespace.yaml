apiVersion: v1
kind: Namespace
metadata:
  name: fsbench-trials
  labels:
    # SimCloud's container starts as root with SETUID and SETGID, to give each piece of submitted code a user.
    pod-security.kubernetes.io/enforce: baseline
