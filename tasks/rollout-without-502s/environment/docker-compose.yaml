# The sidecars that task.toml refers to. FullStack-Bench's Harbor environment builds and starts them.
services:
  simcloud:
    image: fsbench/simcloud
  simsaas:
    image: fsbench/simsaas
