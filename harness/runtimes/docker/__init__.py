"""The `docker` runtime. It needs only the engine's API: no registry, bind mount of the host, network or privilege."""
