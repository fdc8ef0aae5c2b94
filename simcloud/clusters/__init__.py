"""Managed Kubernetes. The control plane holds no privilege, and asks a launcher on the host for all that takes root."""
