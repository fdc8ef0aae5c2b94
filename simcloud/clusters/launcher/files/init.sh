# A node's first process. A line on its input says that the network is there, and the input's end cuts the power.
set -euo pipefail
name=$1 zone=$2 address=$3
export PATH=$PATH:/opt/kubernetes/bin

keep_running() {
  set +e
  local lines=0
  while true; do
    "$@" </dev/null 2>&1 | while IFS= read -r line; do
      ((++lines % 2000)) || : >"/var/log/$1.log"
      echo "$line" >>"/var/log/$1.log"
    done
    sleep 1
  done
}

hostname "$name"
echo booted
read -r
nft -f /etc/firewall.nft
keep_running containerd &
keep_running kube-proxy --config=/etc/kubernetes/proxy.yaml &
until [[ -S /run/containerd/containerd.sock ]]; do sleep 0.05; done
keep_running kubelet --config=/etc/kubernetes/kubelet.yaml --kubeconfig=/etc/kubernetes/kubelet.json \
  --node-ip="$address" --node-labels="topology.kubernetes.io/zone=$zone" &
while read -r; do :; done
