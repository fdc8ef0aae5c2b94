# Furnishes a node's new namespaces, and leaves the host's files behind. Only the system's programs stay, read-only.
set -euo pipefail
root=$1 programs=$2 runtime=$3 cpus=$4 memory_mb=$5
cd "$root"
mkdir -p dev opt/kubernetes opt/runtime proc run sys tmp var/lib var/log .host

lend() { mount -o bind,ro "$1" "$2"; }
pretend() { # FILE TEXT
  printf '%s\n' "$2" >"run/${1//\//-}"
  mount --bind "run/${1//\//-}" "$1"
}

for folder in usr bin sbin lib lib64; do
  if [[ -L /$folder ]]; then
    ln -sfn "$(readlink "/$folder")" $folder
  elif [[ -d /$folder ]]; then
    mkdir -p $folder && lend "/$folder" $folder
  fi
done
lend "$programs" opt/kubernetes
[[ -z $runtime ]] || lend "$runtime" opt/runtime

mount -t tmpfs -o mode=755,size=64m run run
mount -t tmpfs -o mode=755,size=64m dev dev
mkdir dev/pts dev/shm
cp -a /dev/{null,zero,full,random,urandom,tty} dev/
cp -a /dev/null dev/kmsg
ln -s /proc/self/fd dev/fd
ln -s pts/ptmx dev/ptmx
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts

mount -t proc proc proc
mount --bind proc/sys/net proc/sys/net
mount --rbind proc/sys proc/sys
mount -o remount,bind,ro proc/sys
echo 1 >proc/sys/net/ipv4/ip_forward
[[ ! -d proc/sys/net/ipv6 ]] || echo 1 | tee proc/sys/net/ipv6/conf/{all,default}/disable_ipv6 >/dev/null
# The kubelet insists on these. They are the whole machine's, so it is only shown them.
pretend proc/sys/vm/overcommit_memory 1
pretend proc/sys/vm/panic_on_oom 0
pretend proc/sys/kernel/panic 10
pretend proc/sys/kernel/panic_on_oops 1
pretend proc/sys/kernel/keys/root_maxkeys 1000000
pretend proc/sys/kernel/keys/root_maxbytes 25000000

mount -t sysfs -o ro sysfs sys
# Its capacity is what its cgroups allow.
pretend proc/meminfo "$(sed "s/^MemTotal:.*/MemTotal: $((memory_mb * 1024)) kB/" /proc/meminfo)"
pretend sys/devices/system/cpu/online "0-$((cpus - 1))"

if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  mount -t cgroup2 cgroup2 sys/fs/cgroup
  mkdir -p sys/fs/cgroup/system
  for process in $(<sys/fs/cgroup/cgroup.procs); do echo "$process" >sys/fs/cgroup/system/cgroup.procs || true; done
  sed -E 's/(\w+)/+\1/g' sys/fs/cgroup/cgroup.controllers >sys/fs/cgroup/cgroup.subtree_control
else
  mount -t tmpfs -o mode=755 cgroup sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    [[ -n $controllers ]] || continue
    tree=sys/fs/cgroup/${controllers#name=}
    mkdir "$tree"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$tree"
  done </proc/self/cgroup
fi

pivot_root . .host
cd /
umount --lazy /.host
mount --make-rshared /
exec bash /etc/init.sh "${@:6}"
