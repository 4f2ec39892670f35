apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  url: https://{{ .Values.ingress.host }}:{{ .Values.port }}
