package progress

// Handle is embedded in pipeline.Pipeline. It has no exported field or method, so pricetide's own packages
// can reach the pipeline's tracker through [Of] while the tracker stays out of the public API.
type Handle struct{ tracker *Tracker }

// Handle gives the value for a pipeline to embed.
func (t *Tracker) Handle() Handle { return Handle{t} }

func (h Handle) progressTracker() *Tracker { return h.tracker }

// Of gives the tracker of a *pipeline.Pipeline.
func Of(pipeline interface{ progressTracker() *Tracker }) *Tracker { return pipeline.progressTracker() }
