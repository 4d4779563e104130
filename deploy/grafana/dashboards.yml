apiVersion: 1
providers:
  - name: jianbao
    type: file
    options: {path: /etc/grafana/dashboards}
