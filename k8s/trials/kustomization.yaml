# A namespace for trials, and an account with just the rights that `--runtime kubernetes` needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fsbench-trials
resources: [namespace.yaml, rights.yaml]
