// Package ident makes and formats ids: positive 63-bit numbers, written in
// decimal, so that one id reads the same in the API, in SQL and on the topics.
//
// Ids are stored, so no derivation here may ever change.
package ident

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
)

const (
	idBits  = 63
	idBytes = 8
)

// Link returns the id of the item at a canonical link's identity.
func Link(identity string) uint64 { return Derive("link", identity) }

// SKU returns the id of an item that has no link.
func SKU(store, sku string) uint64 { return Derive("sku", store, sku) }

// Derive returns the id of some content. Different lists of parts yield different ids.
func Derive(parts ...string) uint64 {
	var scratch [192]byte // Keeps the usual input off the heap.
	text := scratch[:0]
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return fromBytes(sum[:])
}

// New returns a random id, for what a person creates.
func New() uint64 {
	var random [idBytes]byte
	_, _ = rand.Read(random[:]) // Documented never to fail.
	return fromBytes(random[:])
}

// Format writes an id in decimal.
func Format(id uint64) string { return strconv.FormatUint(id, 10) }

// Parse reads what Format wrote.
func Parse(text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, idBits)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("%.40q is not an id: ids are positive whole numbers", text)
	}
	return id, nil
}

// Pack joins ids into a compact Redis field, eight bytes each.
func Pack(ids ...uint64) string {
	var scratch [4 * idBytes]byte // Keeps up to four ids off the heap.
	packed := scratch[:0]
	for _, id := range ids {
		packed = binary.BigEndian.AppendUint64(packed, id)
	}
	return string(packed)
}

// Unpack returns the id at an index of what Pack wrote.
func Unpack(packed string, index int) uint64 {
	start := index * idBytes
	return binary.BigEndian.Uint64([]byte(packed[start : start+idBytes]))
}

// fromBytes makes an id of the first 63 bits. Zero, which is no id, becomes one.
func fromBytes(bytes []byte) uint64 {
	return max(binary.BigEndian.Uint64(bytes)>>1, 1)
}
