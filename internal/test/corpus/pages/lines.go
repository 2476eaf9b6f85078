package pages

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

// ReadLines reads a JSON Lines file of labelled cases.
func ReadLines[Row any](path string) (rows []Row, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Lines reads a JSON Lines file, and fails the test if it cannot.
func Lines[Row any](t testing.TB, path string) []Row {
	t.Helper()
	rows, err := ReadLines[Row](path)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
