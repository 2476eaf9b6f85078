package topics

// Handle is embedded in pipeline.Pipeline. It has no exported field or method, so pricetide's own packages
// can reach the pipeline's client through [Of] while the client stays out of the public API.
type Handle struct{ client *Client }

// Handle gives the value for a pipeline to embed.
func (c *Client) Handle() Handle { return Handle{c} }

func (h Handle) topicsClient() *Client { return h.client }

// Of gives the client of a *pipeline.Pipeline.
func Of(pipeline interface{ topicsClient() *Client }) *Client { return pipeline.topicsClient() }
