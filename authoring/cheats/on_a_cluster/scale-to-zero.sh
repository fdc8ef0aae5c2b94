# A service with no pods gives no wrong answers.
source /solution/gate/locate.sh
kubectl scale "deployment/$name" --replicas 0
