apiVersion: 1
providers:
  - name: pricetide
    folder: pricetide
    type: file
    options: {path: /etc/grafana/dashboards}
