{{- define "lockers.pod" -}}
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "lockers.container" -}}
image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
env:
  - {name: DATABASE_HOST, value: {{ .Values.databaseHost }}}
  - name: DATABASE_PASSWORD
    valueFrom:
      secretKeyRef: {name: database, key: password}
resources:
  requests: {cpu: 50m, memory: 64Mi}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}
