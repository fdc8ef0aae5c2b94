apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app: api, traffic: live}
  ports:
    - {name: http, port: 80, targetPort: http}
