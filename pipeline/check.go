package pipeline

// Check gives the error for which Publish would refuse an event, if any. Such an error does not pass with a retry,
// so a producer that retries should first sort out the events that have one.
func (t Topic[E]) Check(p *Pipeline, event E) error {
	if err := t.validate(event); err != nil {
		return err
	}
	_, err := t.encode(p, event)
	return err
}
