// Command gpx_pricetide is the backend of the Grafana data source. Grafana starts it.
package main

import (
	"os"

	"github.com/grafana/grafana-plugin-sdk-go/backend/datasource"
	"github.com/grafana/grafana-plugin-sdk-go/backend/log"

	"github.com/pricetide/pricetide/grafana/internal/plugin"
	"github.com/pricetide/pricetide/grafana/internal/query"
)

func main() {
	if err := datasource.Manage(query.PluginID, plugin.New, datasource.ManageOpts{}); err != nil {
		log.DefaultLogger.Error("the data source stopped", "cause", err)
		os.Exit(1)
	}
}
