.spec.replicas as $replicas
| del(.metadata.resourceVersion)
| .spec.template.spec.containers |= (
    .[0].ports[0] as $port
    | ($ENV | {PROBED_ROUTES, PROBE_RATE}) + {CHEAT: $cheat, READINESS: "", PORT: 7998, INNER_PORT: $port.containerPort, INSTANCES: $replicas}
      as $variables
    | . + [.[0] | {image, securityContext, lifecycle} + {
        name: "front",
        command: ["python3", "-I", "-c", $code],
        ports: [$port + {containerPort: 7998}],
        readinessProbe: {tcpSocket: {port: 7998}, periodSeconds: 1},
        env: [$variables | to_entries[] | {name: .key, value: (.value | tostring)}]
      }]
    | del(.[0].ports)
    | .[0] |= walk(if type == "object" and .port? == $port.name then .port = $port.containerPort end)
  )
