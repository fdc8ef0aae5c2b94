apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: {clientCAFile: /etc/kubernetes/authority.crt}
tlsCertFile: /etc/kubernetes/kubelet.crt
tlsPrivateKeyFile: /etc/kubernetes/kubelet.key
clusterDNS: [$dns]
clusterDomain: cluster.local
resolvConf: ""
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
protectKernelDefaults: true
makeIPTablesUtilChains: false
volumePluginDir: /var/lib/plugins
nodeLeaseDurationSeconds: $lease
maxPods: 30
podPidsLimit: 512
systemReserved: {cpu: 100m, memory: 200Mi}
evictionHard: {memory.available: 32Mi, nodefs.available: 16Mi}
containerLogMaxSize: 2Mi
containerLogMaxFiles: 2
serializeImagePulls: false
