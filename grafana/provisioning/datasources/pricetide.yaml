apiVersion: 1
datasources:
  - name: pricetide
    uid: pricetide
    type: pricetide-prices-datasource
    access: proxy
    isDefault: true
    jsonData: {address: "clickhouse:9000", database: pricetide, username: analyst, tls: false}
    secureJsonData:
      password: $ANALYST_PASSWORD
  - name: pricetide SQL
    uid: pricetide-sql
    type: grafana-clickhouse-datasource
    access: proxy
    jsonData: {host: clickhouse, port: 9000, protocol: native, defaultDatabase: pricetide, username: analyst}
    secureJsonData:
      password: $ANALYST_PASSWORD
