"""The program that runs one cluster as root, in namespaces of its own."""
