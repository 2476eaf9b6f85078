// Package smoketest follows the demo from its shop to an alert and to the dashboards. `make test-compose` does so on
// the compose stack. Without Docker, the same checks run on `pricetide up` and a stand-in for Grafana.
package smoketest
