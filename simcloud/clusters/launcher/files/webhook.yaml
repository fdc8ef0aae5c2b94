apiVersion: v1
kind: Config
clusters: [{name: launcher, cluster: {server: "$url"}}]
users: [{name: launcher, user: {}}]
contexts: [{name: launcher, context: {cluster: launcher, user: launcher}}]
current-context: launcher
