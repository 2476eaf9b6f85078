package feed

import (
	"encoding/json"
	"fmt"
	"io"
)

// readJSONArray streams a JSON array and counts its elements.
// The array is the whole body if key is empty, and otherwise that member of an object.
func readJSONArray[T any](body io.Reader, key string, visit func(T)) (int, error) {
	limited := &limitedReader{source: body}
	count := 0
	err := decodeElements(json.NewDecoder(limited), key, func(element T) {
		limited.nextEntry()
		visit(element)
		count++
	})
	if err != nil {
		return 0, fmt.Errorf("the reply is not a whole list of products (%w): check the feed's kind and address", err)
	}
	return count, nil
}

func decodeElements[T any](decoder *json.Decoder, key string, visit func(T)) error {
	if key != "" {
		if err := seekKey(decoder, key); err != nil {
			return err
		}
	}
	if err := expectDelim(decoder, '['); err != nil {
		return err
	}
	for decoder.More() {
		var element T
		if err := decoder.Decode(&element); err != nil {
			return err
		}
		visit(element)
	}
	return expectDelim(decoder, ']')
}

// seekKey reads the start of an object, up to the value of one of its members.
func seekKey(decoder *json.Decoder, key string) error {
	if err := expectDelim(decoder, '{'); err != nil {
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

func expectDelim(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return fmt.Errorf("%s is missing", want)
	}
	return err
}
