package feed

import (
	"encoding/json"
	"fmt"
	"io"
)

// readList streams a JSON array, bare or under a key of an object, and counts its elements.
func readList[T any](body io.Reader, key string, visit func(T)) (count int, err error) {
	meter := &meter{source: body}
	decoder := json.NewDecoder(meter)
	if key != "" {
		err = seek(decoder, key)
	}
	if err == nil {
		err = expect(decoder, '[')
	}
	for ; err == nil && decoder.More(); count++ {
		var element T
		if err = decoder.Decode(&element); err == nil {
			meter.nextEntry()
			visit(element)
		}
	}
	if err == nil {
		err = expect(decoder, ']')
	}
	if err != nil {
		return 0, fmt.Errorf("the reply is not a whole list of products (%w): check the feed's kind and address", err)
	}
	return count, nil
}

func seek(decoder *json.Decoder, key string) error {
	if err := expect(decoder, '{'); err != nil {
		return err
	}
	for decoder.More() {
		if name, err := decoder.Token(); err != nil || name == key {
			return err
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has no %q", key)
}

func expect(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return fmt.Errorf("%s is missing", want)
	}
	return err
}
