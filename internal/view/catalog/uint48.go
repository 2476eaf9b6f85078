package catalog

import "encoding/binary"

// Versions and times are stored in 48 bits, big-endian.
const (
	uint48Size = 6
	maxUint48  = 1<<48 - 1
)

func appendUint48(to []byte, value int64) []byte {
	var full [8]byte
	binary.BigEndian.PutUint64(full[:], uint64(value))
	return append(to, full[len(full)-uint48Size:]...)
}

// uint48 reads the number at the start of a string.
func uint48(from string) int64 {
	var full [8]byte
	copy(full[len(full)-uint48Size:], from[:uint48Size])
	return int64(binary.BigEndian.Uint64(full[:]))
}
